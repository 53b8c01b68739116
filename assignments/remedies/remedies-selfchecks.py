# region The self-checks
# This code runs the self-checks. You do not need to read it, and it plays no part in your mark.
def _self_checks(names):
    lesson = {
     "file_name": "remedies.ipynb",
     "questions": {
      "written_twins": "Question A: share or choose?",
      "written_choice": "Question B: which remedy would you use?"
     },
     "exercises": {
      "ridge": {
       "barred": [
        "sklearn"
       ],
       "mistakes": [
        [
         "λ is added to every entry of XᵀX. It belongs on the diagonal only.",
         "2~1.4997166e+00; 2~1.2434454e+00; wrong; ok; 2~1.1914707e+00; ok"
        ],
        [
         "The first coefficient is not penalised. That is a common convention, but here all of them are.",
         "2~1.5824793e+00; 2~2.5228790e+00; 3~1.6026218e+00; ~5.0368115e-01; 2~1.3970325e+00; ok"
        ],
        [
         "λI is subtracted. Which sign lifts the eigenvalues away from zero?",
         "2~1.7027455e+00; 2~1.9895126e+00; 3~1.1276055e+00; ~5.4747951e-01; 2~1.7991412e+00; ok"
        ],
        [
         "λI is added after inverting. It is the sum that must be inverted.",
         "2~1.2313845e+01; 2~8.6152340e+01; refuses; ~2.5687739e+01; 2~1.6557423e+00; ok"
        ],
        [
         "This is the fit with no penalty. Where does lam come in?",
         "2~1.6557423e+00; 2~2.4276350e+00; 3~1.1163294e+00; ~5.0368115e-01; 2~1.6557423e+00; ok"
        ],
        [
         "The penalty is λ times the diagonal of XᵀX. It should be λ times the identity.",
         "2~1.1625303e+00; 2~8.7738611e-01; refuses; ~1.6789372e-01; 2~1.6557423e+00; ok"
        ],
        [
         "The data are centred first, as if there were a free intercept. Use X and y as they are.",
         "2~1.0271721e+00; 2~4.3250273e-01; 3~1.4497784e+00; ~2.2894598e-01; 2~6.3417401e-01; ok"
        ],
        [
         "An extra column of ones is added. X already holds any intercept column.",
         "3~1.9727207e+00; 3~2.1218761e+00; 4~1.1030987e+00; 2~6.3158931e-01; 3~7.0183202e-01; ok"
        ],
        [
         "An extra intercept is added, and is not penalised. Use X as it is, and penalise every coefficient.",
         "3~2.0673346e+00; 3~2.5887041e+00; 4~8.7503506e-01; 2~1.2000000e+00; 3~7.0183202e-01; ok"
        ],
        [
         "The columns are standardised first, which changes the problem. Use X and y as they are.",
         "2~9.1181721e-01; wrong; 3:not finite; ~2.8618247e-01; 2~1.0871990e-06; ok"
        ],
        [
         "The least-squares fit is divided by 1 + λ. That is ridge only if the columns are orthonormal.",
         "2~1.1038282e+00; 2~6.0690876e-01; 3~8.9306352e-01; ~1.6789372e-01; 2~1.6557423e+00; ok"
        ]
       ]
      },
      "lasso": {
       "barred": [
        "sklearn"
       ],
       "mistakes": [
        [
         "Every update in a sweep uses the values from before the sweep. Each should see the newest ones.",
         "ok; 2~3.9559854e+00; 3~-2.4115354e-01; 2~1.2789724e+00; 3~-3.8470907e-01; 2~4.4072376e-01; 2~1.7070630e+00; ok"
        ],
        [
         "The update is not divided by ‖xⱼ‖². The columns are not normalised.",
         "~-1.2019664e+01; 2~-1.8138703e+01; 3~-4.5862977e+02; 2~1.4785399e+02; 3#3.3183863e+03; 2#-1.8245207e+48; 2~2.0605666e-11; ok"
        ],
        [
         "λ is taken off after dividing by ‖xⱼ‖². Threshold first, then divide.",
         "#0.0000000e+00; 2~2.0986715e+00; 3~8.4895715e-01; 2~1.5779696e+00; 3#0.0000000e+00; 2~5.7236494e-01; 2~1.6558355e+00; ok"
        ],
        [
         "Coefficients that survive the threshold are not shrunk. Soft thresholding also moves them towards zero.",
         "~-5.0368115e-01; 2~2.9261021e+00; 3~8.4515448e-01; 2~1.7052965e+00; 3~-5.7236494e-01; 2~3.0256905e-01; 2~1.6558355e+00; ok"
        ],
        [
         "Column j's own share is still subtracted in the residual. Leave it out when you update b[j].",
         "ok; ok; 3~3.1812206e-01; 2~1.2767489e+00; 3~-1.3910464e-01; 2~4.4216304e-01; 2~1.9137062e+00; ok"
        ],
        [
         "No coefficient can become negative. The threshold has two sides.",
         "#0.0000000e+00; ok; 3~1.7234284e+00; ok; 3#0.0000000e+00; 2~1.0302569e+00; 2~1.8732424e+00; ok"
        ],
        [
         "The first coefficient is not penalised. That is a common convention, but here all of them are.",
         "~-5.0368115e-01; 2~2.8714452e+00; 3~8.8617571e-01; 2~1.8720840e+00; 3~-5.7236494e-01; 2~4.4292919e-01; 2~1.6006410e+00; ok"
        ],
        [
         "The columns are scaled to length 1 first, which changes the problem. Use them as they are.",
         "~-1.9460408e+00; 2~4.8320056e+00; 3~3.2256393e+00; 2~3.1026187e+00; 3#0.0000000e+00; 2~1.3674413e+00; 2~5.8352674e-06; ok"
        ],
        [
         "The update is not divided by ‖xⱼ‖², and the first coefficient is not penalised. Here both are needed.",
         "#-1.2592029e+01; 2~-2.1119039e+01; 3~-4.8949181e+02; 2~1.1135923e+02; 3#1.3353185e+05; 2#-2.0456747e+48; 2~2.0605666e-11; ok"
        ],
        [
         "A coefficient that falls inside the threshold keeps its old value. It should become 0.",
         "ok; ok; ok; 2~1.8513373e+00; ok; ok; ok; ok"
        ],
        [
         "This shrinks the least-squares fit once. Coordinate descent updates one coefficient at a time, sweep by sweep.",
         "#0.0000000e+00; 2~1.1447299e+00; 3~1.1043056e-01; 2~4.1452579e-01; 3#0.0000000e+00; 2~4.4074431e-01; 2~1.6557423e+00; ok"
        ]
       ]
      },
      "select_columns": {
       "mistakes": [
        [
         "This takes the first columns, as many as the rank. The dependent ones need not come last.",
         "2#1.4210804e+00; ok; 2#1.4210804e+00; 2#1.4210804e+00; ok; ok; ok; #0.0000000e+00"
        ],
        [
         "Every column is kept. Which of them add nothing to the ones before?",
         "3#4.6958062e+00; 3#4.6958062e+00; 4#1.0141058e+01; 3#4.6958062e+00; ok; ok; 3#4.6958062e+00; 2#1.4210804e+00"
        ],
        [
         "Only columns that are parallel to another are dropped. A column can also be a mix of several.",
         "ok; 3#4.6958062e+00; ok; ok; ok; ok; 3#4.6958062e+00; ok"
        ],
        [
         "Column 0 is kept without a test. What if it is all zeros?",
         "ok; ok; #0.0000000e+00; ok; ok; ok; ok; #0.0000000e+00"
        ],
        [
         "The search ends at the first dependent column. Later ones may still be independent.",
         "#0.0000000e+00; ok; 0#0.0000000e+00; #0.0000000e+00; ok; ok; ok; 0#0.0000000e+00"
        ],
        [
         "This reads the diagonal of a triangular factor. Without pivoting, an early dependent column misleads it.",
         "ok; ok; 0#0.0000000e+00; #0.0000000e+00; ok; ok; ok; ok"
        ],
        [
         "The indices start at 1. In Python they start at 0.",
         "2#5.4079711e+00; ok; 2#7.9737814e+00; 2#5.4079711e+00; #1.1447299e+00; 2#3.9868907e+00; ok; #2.2894598e+00"
        ],
        [
         "These are the columns themselves. Their indices are asked for.",
         "4x2#2.9959951e+01; 4x2~3.7913881e+07; 2x2#2.9598140e+00; 3x2#2.9598140e+00; 2#2.5658103e+00; 3x2~1.0081151e-05; 3x2#2.9598140e+00; 2#3.9868907e+00"
        ],
        [
         "This is a True or False for each column. The indices of the True ones are asked for.",
         "3#2.7820928e+00; 3#2.5658103e+00; 4#3.2361645e+00; 3#2.7820928e+00; #1.1447299e+00; 2#2.5658103e+00; 3#2.5658103e+00; 2#1.4210804e+00"
        ],
        [
         "Every column that depends on the others is dropped at once. Of two equal columns, one should stay.",
         "#2.2894598e+00; 0#0.0000000e+00; #3.4341897e+00; #2.2894598e+00; ok; ok; 0#0.0000000e+00; ok"
        ],
        [
         "These are the columns to drop. Those to keep are asked for.",
         "#1.1447299e+00; #2.2894598e+00; 2#2.8421608e+00; #1.1447299e+00; 0#0.0000000e+00; 0#0.0000000e+00; #2.2894598e+00; #0.0000000e+00"
        ]
       ]
      },
      "pcr": {
       "barred": [
        "sklearn"
       ],
       "mistakes": [
        [
         "The intercept is the mean of y, which suits the centred X. The predictions use X as it was given.",
         "2~4.0676705e+00; 4~2.6322000e+00; 4~3.0992848e+00; 5~5.8279378e+00; 3~1.4365659e+00; ok"
        ],
        [
         "The components come from X as it is. Centre the columns first.",
         "2~2.5616108e+00; 4~2.3974285e+00; 4~2.6101266e+00; 5~2.7940687e+00; 3~-1.8706145e-01; ok"
        ],
        [
         "These are the k components with the least variance. In which order does your decomposition list them?",
         "ok; 4~2.5482469e+00; 4~2.5401053e+00; wrong; ok; ok"
        ],
        [
         "Every component is used, whatever k is. That is ordinary least squares again.",
         "ok; 4~2.2983008e+00; 4~2.2983008e+00; ok; ok; ok"
        ],
        [
         "This regresses on the first k columns. A component is a mix of all the columns.",
         "ok; 4~2.2844917e+00; 4~2.2495643e+00; 5~2.3815899e+00; ok; ok"
        ],
        [
         "The projections of y are not divided by the singular values. The scores do not have length 1.",
         "2~-2.3276477e+00; 4~7.2839153e-01; 4~6.9767256e-01; 5~-6.7643571e-01; 3~4.5559865e-06; ok"
        ],
        [
         "The means of X enter the intercept with the wrong sign. The fit must pass through the point of means.",
         "2~6.5206631e+00; 4~2.9877987e+00; 4~3.9301098e+00; 5~9.6437041e+00; 3~1.4365680e+00; ok"
        ],
        [
         "The columns are scaled as well as centred, which gives other components. Only centre them.",
         "ok; 4~2.6072858e+00; 4~2.5741436e+00; wrong; ok; ok"
        ],
        [
         "These are the n slopes, without the intercept. It goes in front, and makes the fit pass through the means.",
         "~8.1766420e-01; 3~9.1836374e-02; 3~5.0177567e-01; 4~2.4205388e+00; 2~1.2763505e+00; ok"
        ],
        [
         "X is not centred, and there is no intercept. Centre the columns, and put the intercept in front.",
         "~9.4928820e-01; 3~6.7634010e-01; 3~1.4352042e+00; 4~1.8165004e+00; 2~1.6557423e+00; ok"
        ],
        [
         "These are the coefficients of the k components. Map them back to one for each column of X.",
         "2~4.0676705e+00; 2~2.4107848e+00; 3~1.9336833e+00; wrong; 3~-7.3631893e-01; ok"
        ],
        [
         "The intercept comes last. It should be b[0].",
         "2~1.5620397e+00; 4~3.5211839e+00; 4~3.1776043e+00; 5~1.1099150e+00; 3~1.2763513e+00; ok"
        ],
        [
         "These are the predictions, one for each row. The coefficients are asked for.",
         "3~1.2066711e+01; 5~1.7466050e+01; 5~1.8015560e+01; 3~1.1524858e+01; 3~1.0103777e-05; ok"
        ]
       ]
      },
      "min_norm": {
       "barred": [
        "pinv",
        "lstsq"
       ],
       "mistakes": [
        [
         "Every singular value is inverted, also those that are only rounding noise. Those should count as zero.",
         "ok; wrong; ok; ok; ?; 2~1.382e+10; ok"
        ],
        [
         "The cutoff is 1e-10 itself. It should be 1e-10 times the largest singular value.",
         "ok; ok; ok; ok; 2~1.9243577e+00; 2~1.382e+10; ok"
        ],
        [
         "Singular values just under 1e-10 of the largest are still inverted. Use the stated cutoff.",
         "ok; ok; ok; ok; ?; 2~1.382e+10; ok"
        ],
        [
         "Singular values above 1e-10 of the largest are dropped. Check your cutoff.",
         "ok; ok; ok; ok; 2~1.9243577e+00; ok; ok"
        ],
        [
         "This multiplies by the singular values, which gives Xᵀy. The pseudo-inverse divides by them.",
         "3#2.1820928e+01; 2#2.7908235e+01; 3#2.6796334e+01; #1.2592029e+01; 2~7.6974310e-12; 2#7.6974309e+12; ok"
        ],
        [
         "This uses Vᵀ where V is needed. Which of the two does np.linalg.svd return?",
         "3~-2.2676727e+00; ?; crash; ok; ?; ok; ok"
        ],
        [
         "This divides by the squares of the singular values. Those are the eigenvalues of XᵀX.",
         "3~-8.7733594e-02; 2~4.7652458e-02; 3~2.8100592e-01; ~1.0073623e-01; wrong; 2~9.6217886e-07; ok"
        ],
        [
         "This is the matrix X⁺ itself. It still has to be applied to y.",
         "3x4~1.7450427e+00; 2x3~4.7106865e-01; 3x2~9.2670922e-01; 2~3.6474045e-01; 2x2~-4.931e+12; 2x2~1.5045643e-06; ok"
        ],
        [
         "Small singular values are raised to the cutoff and then inverted. Their terms should be left out.",
         "ok; wrong; ok; ok; ?; 2~6.9087632e+08; ok"
        ],
        [
         "The cutoff is applied to the eigenvalues of XᵀX. Those are squared singular values: use the SVD of X.",
         "ok; ok; ok; ok; 2~1.9243577e+00; ok; ok"
        ],
        [
         "This inverts XXᵀ, which needs independent rows. The SVD of X works for any rank.",
         "wrong; wrong; ok; wrong; wrong; wrong; ?"
        ],
        [
         "This inverts XᵀX, which needs independent columns. The SVD of X works for any rank.",
         "ok; wrong; wrong; ok; wrong; wrong; ?"
        ]
       ]
      },
      "gradient_descent": {
       "mistakes": [
        [
         "Each step is half as long as it should be. What factor does differentiating a square bring?",
         "2~1.4368643e+00; 3~9.0947250e-01; ok; ~5.0049637e-01; 2~1.6694758e+00"
        ],
        [
         "The steps go uphill. Check the sign of the residual, and of the update.",
         "2~-2.8737287e+00; 3~-7.8512637e+00; ok; ~-8.7094433e+03; 2~-1.6819651e+01"
        ],
        [
         "The gradient is divided by the number of rows. The loss here is the sum of squares, not their mean.",
         "2~9.5790955e-01; 3~9.0947250e-01; ok; ~5.0049637e-01; 2~1.3992829e+00"
        ],
        [
         "Every step uses the gradient at b = 0. Compute it again inside the loop.",
         "ok; 3~3.2155601e+00; ok; ~5.0368115e+00; 2~6.3948619e+00"
        ],
        [
         "The descent starts from ones. It should start from b = 0.",
         "2~3.0474045e+00; 3~1.3286310e+00; #1.1447299e+00; ~5.0370362e-01; 2~1.8204858e+00"
        ],
        [
         "Only one step is ever taken. Is `return` inside the loop?",
         "ok; 3~1.0718534e+00; None; ~2.5184057e-02; 2~2.1316206e+00"
        ],
        [
         "b is updated after each row, as in stochastic descent. Each step should use all rows at once.",
         "2~2.4726269e+00; 3~1.0069176e+00; ok; ~5.0508420e-01; 2~1.7776016e+00"
        ],
        [
         "This is the least-squares fit itself. The point reached after exactly `steps` updates is asked for.",
         "2~2.7039856e+00; 3~1.1506082e+00; ~5.0368115e-01; ~5.0368115e-01; 2~1.6557423e+00"
        ],
        [
         "The coefficients are updated one after another. A step should move them all at once, from the same b.",
         "2~2.8168854e+00; 3~9.6944815e-01; ok; ok; 2~1.7255886e+00"
        ],
        [
         "An extra column of ones is added. X already holds any intercept column.",
         "3~4.3822060e+00; 4~1.2665983e+00; 2#0.0000000e+00; 2~6.8604831e-01; 3#7.2118185e+28"
        ],
        [
         "An intercept of its own is fitted beside b. X already holds any intercept column.",
         "ok; 3~9.6721921e-01; ok; ~4.7606627e-01; 2#1.7325277e+23"
        ]
       ]
      }
     },
     "words": {
      "check.not-passed": "{name}: self-check not passed.",
      "check.only-form": "{name}: your answer has the right form. The self-check does not say whether it is right.",
      "check.passed": "{name}: self-check passed.",
      "check.place": "{source}    (line {number}, in {name})",
      "check.set-up": "The set-up is done.",
      "check.too-old": "This notebook needs {name} {oldest} or later, and you have {found}.",
      "check.unfinished": "This cell could not finish.",
      "check.upgrade": "Upgrade and restart the kernel, or work in Colab.",
      "check.waiting": "Waiting for Exercise {number}: {name} {state}.",
      "expected.infinite": "inf, or at least 1e14",
      "expected.length-1": "Scale v to length 1, and do not round it.",
      "expected.not-null": "Xv is {product}, and the length of v is {length}.",
      "expected.null-vector": "any v of length 1 with Xv = 0",
      "expected.or": "{one} or {other}",
      "expected.refusal": "It should raise np.linalg.LinAlgError.",
      "fault.differs": "The result differs from the right one.",
      "fault.none": "It returns None. Does every path through the function end in `return`?",
      "form.changed": "It changes its argument `{name}`. Work on a copy: `a = b` does not make one, and nor does a slice of an array.",
      "form.changed-list": "It changes its argument `{name}`. Work on a copy, such as `{name}.copy()`. `a = b` does not make one.",
      "form.keys": "Its dict should have exactly the keys {keys}.",
      "form.lost-axis": "Its result loses an axis where that axis has length 1.",
      "form.lost-model": "Its `fit` does not return the model. End it with `return self`.",
      "form.no-exception": "It returns without a result where the task asks it to raise `{kind}`.",
      "form.other-exception": "It raises another exception where the task asks for `{kind}`.",
      "form.pieces": "It returns pieces. Join them into one array.",
      "form.several": "It returns several things together. Return only what the task asks for.",
      "form.spare-axis": "Its result has an axis of length 1 too many. A vector has shape (n,), and a number has shape ().",
      "form.spelling": "It spells an answer differently from the task. Check the capitals and the punctuation.",
      "hint.array-called": "Round brackets call a function, and this is an array. Index it with square brackets, write X.T without any, and put * or @ between two factors.",
      "hint.attribute": "Check the spelling, and print the type of what stands before the dot.",
      "hint.axis": "The axis on this line is wrong, or missing. Axis 0 counts the rows and axis 1 the columns. So X.sum(axis=0) adds up the rows, and gives one number for each column.",
      "hint.broadcast": "The shapes on this line do not fit together. Print each one's .shape.",
      "hint.calls-unwritten": "It calls {name}, which is not written yet. Write that first, and run its cell.",
      "hint.cast": "An array of integers cannot take decimals in place. Make it an array of floats.",
      "hint.cell-stopped": "The answer cell stopped at this error, before it made {name}. Put that right, and run it again.",
      "hint.column": "A column of shape (m, 1) does not fit where a vector of shape (m,) belongs.",
      "hint.condition": "A condition must be one True or False, and this one is a whole array.",
      "hint.deliberate": "Your own code raises this, though the input is allowed. Check the condition that leads to this line.",
      "hint.earlier-cell": "It needs the result of an earlier cell. Run the cells above it, or restart the kernel and run all.",
      "hint.earlier-first": "It calls {name}, which {state}. Start there.",
      "hint.endless": "Is there a loop that never ends, or a wait for input?",
      "hint.entrywise": "* multiplies entry by entry. This line needs the matrix product, and that is @.",
      "hint.few-axes": "This array has fewer axes than the line asks of it. Print its .shape.",
      "hint.gone": "The answer cell no longer defines {name}. Keep the function's name, and run its cell again.",
      "hint.grew": "This line makes a column of shape (m, 1) where a vector of shape (m,) is needed. Where a column meets a vector, NumPy makes a matrix of them.",
      "hint.import": "Python cannot import this. Every exercise can be done with np and plt.",
      "hint.index": "The index lies past the end. Indices start at 0, so the last is the length minus 1.",
      "hint.inside": "The error arises inside {name}, which passes its self-check. Print what this line gives it, and compare that with the task of {name}.",
      "hint.lesson-data": "A function of yours passes its self-check but may fail on the lesson's data. Read its task again.",
      "hint.linalg": "This is in np.linalg, and not in np itself.",
      "hint.lstsq": "lstsq returns four things together. The coefficients are the first, so put [0] after the call.",
      "hint.misnamed": "You define {found}. If that is your answer, name it {name}, and run its cell again.",
      "hint.name": "Check the spelling, and that the name gets its value before this line. Define helpers and imports in the answer cell, and run that cell again.",
      "hint.normal-equations": "Your code works with XᵀX, as the normal equations do. Forming that matrix squares the condition number, which costs too many digits here. Factor X itself.",
      "hint.not-callable": "Round brackets call a function, and what stands before them here is not one.",
      "hint.not-entered": "The call did not get into your code. Keep the function's name and arguments as they were given.",
      "hint.not-run": "The answer cell of {name} has not been run since the kernel started. Run it, then this cell.",
      "hint.not-stored": "{name} is a variable of {method} alone, and self.{name} has no value. To keep it for later, write self.{name} where you set it and where you use it.",
      "hint.number": "It should be one number, such as 1.5.",
      "hint.numbers": "Return one number or one array of numbers, and nothing beside it.",
      "hint.one-list": "This takes its rows or arrays as one list: np.array([a, b]) or np.column_stack([a, b]), with the square brackets.",
      "hint.option": "It should be one of {options}, with the quotes.",
      "hint.pieces": "The pieces that are joined here do not fit together. Print each one's .shape.",
      "hint.placeholder": "Delete this line. It is the placeholder, and it ends {name} before it can return.",
      "hint.power": "In Python a power is written **, and ^ means something else.",
      "hint.printing": "Printing is not returning.",
      "hint.product": "In a matrix product the left side needs as many columns as the right side has rows. Print both shapes.",
      "hint.recursion": "A function keeps calling itself.",
      "hint.removed": "Your NumPy no longer has this.",
      "hint.scalar": "One number is needed here, and this is an array. If it has a single entry, .item() takes that out.",
      "hint.self": "The model's own {name} is written self.{name}. Without self. Python looks for another variable.",
      "hint.shape-argument": "A shape is one argument, in brackets of its own: np.ones((m, 1)), and not np.ones(m, 1).",
      "hint.shape-called": "A shape is not a function. Write X.shape[0], with square brackets.",
      "hint.singular": "The matrix on this line has no inverse. Print it.",
      "hint.square": "This step needs a square matrix. Print the shape of what it gets.",
      "hint.undefined": "There is no function {name}. Run its answer cell, and put right any error that it shows. Keep the function's name, and give that name to nothing else.",
      "hint.unpacking": "The number of names on the left differs from the number of values on the right.",
      "hint.unset": "It is not written yet. Replace the placeholder with a line that sets {name}, and run that cell.",
      "hint.unwritten": "It is not written yet. Replace the placeholder with your code, then run the answer cell and this one.",
      "hint.whole-number": "A whole number is needed here. / always gives a float, and // or int() does not.",
      "hint.zero": "This line divides by zero. Print the divisor.",
      "placeholder.answer": "YOUR ANSWER HERE",
      "problem.changed": "After the call, {name} is {value}.",
      "problem.entry": "{name} is {found}, and should be {wanted}.",
      "problem.shape": "{name} has shape {found}, where shape {wanted} is asked for.",
      "problem.stopped": "It was stopped after {seconds} seconds.",
      "problem.unreadable": "The self-check cannot read the result: {error}",
      "problem.value": "{name} is {value}.",
      "progress.answered": "{title} (Answered.)",
      "progress.done": "done",
      "progress.exercise": "Exercise {number}: {name} {state}.",
      "progress.saved": "Written answers are read from {file} as last saved. Save, then run this cell again.",
      "progress.to-do": "TO DO",
      "progress.total": "{done} of {all} done. Your mark comes from the hidden tests and from your instructor.",
      "progress.unanswered": "{title} (Its answer cell holds no answer yet.)",
      "progress.unknown": "check",
      "progress.unseen": "{title} (This cell cannot see your answer. Check it yourself.)",
      "row.call": "Call",
      "row.expected": "Expected",
      "row.first": "First",
      "row.hint": "Hint",
      "row.line": "Line",
      "row.mistake": "Mistake",
      "row.note": "Note",
      "row.problem": "Problem",
      "row.raised": "Raised",
      "row.returned": "Returned",
      "row.your-line": "Your line",
      "said.barred": "It calls `{name}`. This exercise bars that: the point is to build the step yourself.",
      "said.barred-in-libraries": "It calls `{name}`, itself or through another library function. This exercise bars that: the point is to build the step yourself.",
      "state.barred": "makes a barred call",
      "state.calls-unwritten": "calls {name}, which is not written yet",
      "state.cell-stopped": "has an error in its answer cell",
      "state.endless": "ran out of time in its last self-check",
      "state.fails": "fails its self-check",
      "state.gone": "is no longer defined in its answer cell",
      "state.misnamed": "is not written, but {found} is",
      "state.passes": "passes its self-check",
      "state.placeholder": "runs into a leftover placeholder",
      "state.predict-twice": "A call of `predict` changes what the next one gives. It should leave the model as it is.",
      "state.second-fit": "A second `fit` keeps something of the first. It should start afresh.",
      "state.two-models": "A second model changes what the first one gives. Keep all that a model knows on `self`.",
      "state.unchecked": "has not been checked: run the self-check cell under its answer",
      "state.undefined": "is not defined: run its answer cell",
      "state.unwritten": "is not written yet",
      "table.columns": "The result should have exactly the columns {names}.",
      "table.index": "The rows have other labels than they should, or stand in another order.",
      "table.rows": "The number of rows is {found}, where it should be {wanted}.",
      "table.type": "The result should be a pandas {kind} that holds text and numbers.",
      "table.values": "The column {name} of the result is wrong."
     }
    }

    # ----------------------------------------
    # Stops the set-up cell on software so old that a right answer would fail its self-check.

    import importlib
    import platform
    import re

    OLDEST = {"Python": (3, 11), "NumPy": (1, 26), "Matplotlib": (3, 8)}

    def refuse_old_versions(words: dict[str, str]) -> None:
        """Raise `RuntimeError` if anything in `OLDEST` is too old. `words` has the messages' templates, by key."""
        complaints = []
        for name, oldest in OLDEST.items():
            found = platform.python_version() if name == "Python" else importlib.import_module(name.lower()).__version__
            major_and_minor = tuple(map(int, re.findall(r"\d+", found)[:2]))  # "1.26.0rc1" gives (1, 26)
            if major_and_minor < oldest:
                oldest_as_text = "{}.{}".format(*oldest)
                complaints.append(words["check.too-old"].format(name=name, oldest=oldest_as_text, found=found))
        if complaints:
            raise RuntimeError(" ".join([*complaints, words["check.upgrade"]]))

    refuse_old_versions(lesson["words"])

    # ----------------------------------------
    # Reads what a student's code returned, and compares it with the right result, which is called `right` here.

    from collections.abc import Collection, Set
    from typing import Any

    import numpy as np
    from numpy.typing import NDArray

    MAX_PARTS = 6  # a returned tuple with more items is not searched for one that is the right result
    TOLERANCE = 1e-8  # where an author gives none
    MAX_MISCOUNT = 0.25  # how far off a whole number may ever be, so that no tolerance lets another one pass

    def numbers_in(value: object) -> NDArray[Any] | None:
        """Return the value as an array, if it is a number or a rectangular collection of numbers. Otherwise None."""
        try:
            array = np.asarray(list(value) if isinstance(value, Set) else value)
            if array.dtype.kind == "O":  # Python objects, such as fractions
                array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
        except (OverflowError, TypeError, ValueError):
            return None
        is_numeric = array.dtype.kind in "fiucb"  # float, int, unsigned, complex or bool
        return array if is_numeric else None

    def items_in(right: object) -> dict[Any, Any] | None:
        """Return the items of a right result by their keys or positions, or None if it is compared as a whole.

        A dict and a tuple are compared item by item. So is a list or an array that holds anything but numbers.
        """
        if isinstance(right, dict):
            return right
        if isinstance(right, tuple) or (isinstance(right, list | np.ndarray) and numbers_in(right) is None):
            return dict(enumerate(right))
        return None

    def allowance(right: NDArray[Any], tolerance: float) -> NDArray[Any]:
        """Return how far each entry may be off, as an array of `right`'s shape with the same amount in every place.

        That amount is `tolerance` times the size of the largest entry, or `tolerance` itself if that size is under 1. For
        an array of integers it is at most `MAX_MISCOUNT`. See "What counts as right" in docs/exercises.md.
        """
        slack = tolerance * np.abs(right).max(initial=1)
        is_count = right.dtype.kind == "i"
        return np.full(right.shape, min(slack, MAX_MISCOUNT) if is_count else slack)

    def error_of(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> NDArray[Any]:
        """Return the error of each entry if `tolerance` is an array, or the norm of the error if it is one number."""
        with np.errstate(all="ignore"):
            errors = np.abs(array - right)
            return np.asarray(errors if tolerance.ndim > 0 else np.sqrt(np.vdot(errors, errors)))  # √(sum of squares)

    def is_close(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> bool:
        """Tell whether the array has the right shape, and its error, as `error_of` measures it, is within the tolerance."""
        return array.shape == right.shape and bool((error_of(array, right, tolerance) <= tolerance).all())

    def axis_fault(array: NDArray[Any], wanted: tuple[int, ...]) -> str:
        """Return a message's key if the array's shape differs from `wanted` only in axes of length 1. Otherwise "".

        The shape (3,) has lost an axis where (3, 1) is wanted. The shape (3, 1) has a spare axis where (3,) is wanted, and
        also where (1, 3) is.
        """
        wanted_squeezed = tuple(length for length in wanted if length != 1)
        if array.shape != wanted and array.squeeze().shape == wanted_squeezed:
            return "form.lost-axis" if array.ndim < len(wanted) else "form.spare-axis"
        return ""

    def is_misspelt(result: object, word: str) -> bool:
        """Tell whether the result is a string that differs from the word, but only in capitals, spaces or punctuation."""
        if not isinstance(result, str) or result == word:
            return False
        return _letters_and_digits(result) == _letters_and_digits(word)

    def _letters_and_digits(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    def number_in(value: object) -> float | None:
        """Return the real number that the value is, or holds as its only entry. Otherwise None."""
        array = numbers_in(value)
        if array is None or array.size != 1 or array.dtype.kind not in "fiu":  # float, int or unsigned
            return None
        return float(array.item())

    def option_in(value: object, options: Collection[str]) -> str | None:
        """Return the multiple-choice option that the value names, or None. Both "B" and "(b)" name "b"."""
        if not isinstance(value, str):
            return None
        if value in options:
            return value
        bare = value.strip(" ().").casefold()
        return next((option for option in options if option.casefold() == bare), None)

    # ----------------------------------------
    # Finds a barred call: the use of a library function or package that an exercise forbids, such as `inv` or `sklearn`.
    #
    # It is looked for in two ways. `reachable` and `barred_use` read the code, and `barred_call` watches it run. An answer
    # may call the answers to earlier exercises, whatever those use. A path is a dotted name as a list: ["np", "linalg"].

    import ast
    import builtins
    from collections import defaultdict
    from collections.abc import Callable, Collection, Iterable, Iterator
    from types import FrameType
    from typing import TypeVar

    # Callers search the result of `aliases_in` for what a name stands for. These two limits keep that search short.
    MAX_HOPS = 6  # the most assignments, such as `f = g`, that are followed from a name to an import
    MAX_KEPT_BINDINGS = 3  # when a name is assigned again, it keeps at most this many of the bindings that it had
    TYPES_WITH_METHODS = (list, tuple, str, set, dict, np.ndarray)
    Where = TypeVar("Where")  # whatever the caller keeps with a node, to know which code it came from
    Binding = tuple[bool, list[str]]  # whether a name is bound by an import, and the path that it is bound to

    def reachable(
        start: Iterable[tuple[Where, ast.AST]],
        exercise: str,
        earlier: Collection[str],
        definitions: Callable[[str], Iterable[tuple[Where, ast.AST]]],
    ) -> Iterator[tuple[Where, ast.AST]]:
        """Yield every node of the code that an answer can reach.

        The walk begins at `definitions(exercise)`, and at `start`, such as the notebook's statements that the answer
        needs. `definitions(name)` gives the code that defines a name. Every node is paired with a `where`, by which the
        caller knows the node's origin. A child node gets the `where` of its parent.

        1. A `def` is entered only once its name is mentioned, except for a special method such as `__init__`.
        2. A name that the code mentions leads on to `definitions(name)`, unless it is one of the `earlier` exercises.
        """
        pending = [*start, *definitions(exercise)]
        mentioned = {exercise}
        unmentioned_functions: dict[str, list[tuple[Where, ast.AST]]] = defaultdict(list)
        while pending:
            where, node = pending.pop()
            if isinstance(node, ast.FunctionDef) and node.name not in mentioned and not node.name.startswith("__"):
                unmentioned_functions[node.name].append((where, node))  # rule 1: it waits here until it is mentioned
                continue
            yield where, node
            pending += [(where, child) for child in ast.iter_child_nodes(node)]
            name = name_in(node)
            if name and name not in earlier and name not in mentioned:  # rule 2
                mentioned.add(name)
                pending += definitions(name)
                pending += unmentioned_functions.pop(name, [])

    def barred_use(
        node: ast.AST, bars: Collection[str], meanings: Iterable[list[str]], is_students: Callable[[ast.AST], bool]
    ) -> str:
        """Return the dotted name of the barred function or package that this node uses, or "" if it uses none.

        `bars` are the barred names. `meanings` are the paths in libraries that the node may stand for, such as
        ["numpy", "linalg", "inv"]. `is_students` tells whether the node names something that the student defined, so that
        a student's own `sorted` is not taken for Python's.
        """
        package = _package_imported_by_call(node)
        if package in bars:
            return package
        for path in meanings:
            if path[0] in bars or path[-1] in bars:  # the package, or the function
                return ".".join(path)

        # What is left needs no import: a built-in such as `sorted`, or a method such as the `sort` of a list.
        name = name_in(node)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)  # not so for `sorted = 1`, or for the string "sorted"
        if name not in bars or not is_read:
            return ""
        # A bare name may be one of Python's built-ins. An attribute, as in `x.sort`, may be a method of a common type.
        owners = (builtins,) if isinstance(node, ast.Name) else TYPES_WITH_METHODS
        is_built_in = any(hasattr(owner, name) for owner in owners)
        return name if is_built_in and not is_students(node) else ""

    def barred_call(
        frame: FrameType,
        functions: Collection[str],
        in_libraries: Collection[str],
        earlier: Collection[str],
        is_students: Callable[[FrameType], bool],
    ) -> str:
        """Return the dotted name of the library function that this frame has just entered, or "" if that call is allowed.

        `is_students` tells whether a frame runs the student's own code.

        1. A name in `functions` is barred if the student's code calls it directly. One in `in_libraries` is barred whoever
           calls it.
        2. A barred call is excused during an import, and inside the answer to one of the `earlier` exercises.
        """
        name = frame.f_code.co_name
        if name not in functions and name not in in_libraries:
            return ""
        caller = frame.f_back
        if caller is None or is_students(frame):  # the student's own function may have a barred name
            return ""
        is_barred_for_this_caller = is_students(caller) or name in in_libraries  # rule 1
        if not is_barred_for_this_caller:
            return ""

        while caller:  # rule 2: look through all the callers, from the nearest outwards, for an excuse
            is_importing = caller.f_code.co_filename.startswith("<frozen importlib")
            if is_importing or (is_students(caller) and caller.f_code.co_name in earlier):
                return ""
            caller = caller.f_back
        module = frame.f_globals.get("__name__", "")  # such as "numpy.linalg._linalg"
        public_parts = [part for part in module.split(".") if not part.startswith("_")]  # ["numpy", "linalg"]
        return ".".join([*public_parts, name])

    def dotted(node: ast.AST) -> list[str]:
        """Return the path that an expression like `np.linalg.inv` reads. For any other node it is empty."""
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            return [node.id, *path]
        return []

    def name_in(node: ast.AST) -> str:
        """Return the name that the node mentions, or "". A string counts too, because `getattr` may look it up."""
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Attribute):
            return node.attr
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        if isinstance(node, ast.alias) and node.asname:  # `from m import g as h` is the only place that mentions `g`
            return node.name
        return ""

    def aliases_in(tree: ast.AST) -> dict[str, list[Binding]]:
        """Return what the imports and assignments in this code bind each name to.

        Each binding is a pair (is_import, path). For example, `import numpy as np` binds "np" to (True, ["numpy"]), and
        `f = np.sum` binds "f" to (False, ["np", "sum"]). The path is empty where the value is no dotted name. Of an
        assignment, only a first target that is a plain name counts: `a` in `a = b = f`, and nothing in `a, b = f, g`.
        """
        aliases: dict[str, list[Binding]] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    parts = alias.name.split(".")
                    path = parts if alias.asname else [parts[0]]  # a plain `import a.b` binds only `a`
                    aliases.setdefault(alias.asname or parts[0], []).append((True, path))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    path = [*(node.module or "").split("."), alias.name]
                    aliases.setdefault(alias.asname or alias.name, []).append((True, path))
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                name = node.targets[0].id
                first_bindings = aliases.get(name, [])[:MAX_KEPT_BINDINGS]
                aliases[name] = [*first_bindings, (False, dotted(node.value))]
        return aliases

    def _package_imported_by_call(node: ast.AST) -> str:
        """Return the package that a call like `import_module("scipy.linalg")` imports, here "scipy". Otherwise ""."""
        if not isinstance(node, ast.Call) or not node.args:
            return ""
        function_path = dotted(node.func)  # such as ["importlib", "import_module"]
        module = node.args[0]
        if function_path and function_path[-1] in ("import_module", "__import__") and isinstance(module, ast.Constant):
            return name_in(module).split(".")[0]
        return ""

    # ----------------------------------------
    # What the self-checks know of the notebook that they run in. There is one such state, `NOTEBOOK`.

    from collections.abc import Callable, Sequence
    from dataclasses import dataclass, field

    Examples = Callable[[], None]  # tries an answer on one or more examples, and raises `Failure` if it gets one wrong

    @dataclass
    class ExerciseRules:
        """The rules of one exercise, as `olsgrade release` copies them from its hidden suite."""

        barred: Sequence[str] = ()  # the functions and packages that the answer may not use
        barred_in_libraries: Sequence[str] = ()  # the functions that not even a library may call for it
        may_change_arguments: bool = False
        list_arguments: Sequence[int] = ()  # the positions at which the hidden checks pass a list, and not an array
        is_variable: bool = False  # the answer is a number or, if there are options, a choice
        options: Sequence[str] = ()
        mistakes: Sequence[Sequence[str]] = ()  # for each known mistake, its description and its outcomes on the examples

    @dataclass
    class Notebook:
        """The lesson, and how far its self-checks have got. An exercise is known by the name of its function."""

        variables: dict[str, Any] = field(default_factory=dict)  # the notebook's globals, with the student's answers
        file_name: str = ""
        exercises: dict[str, ExerciseRules] = field(default_factory=dict)  # in the lesson's order
        questions: dict[str, str] = field(default_factory=dict)  # the title of each written question, by its cell's id
        words: dict[str, str] = field(default_factory=dict)  # each message's template in the notebook's language, by key
        checks: dict[str, list[Examples]] = field(default_factory=dict)  # by exercise, once its self-check cell has run
        timed_out: dict[str, object] = field(default_factory=dict)  # the function that ran out of time, by exercise
        awaited: set[str] = field(default_factory=set)  # the exercises that the running cell has said it waits for
        current_exercise: str = ""  # the one whose self-check is running, or "" if none is
        examples_passed: int = 0  # in that self-check
        # What each example gave, in short, while all of them are tried in search of a known mistake. Otherwise None.
        survey_outcomes: list[str] | None = None

        def rules_of(self, exercise: str) -> ExerciseRules:
            """Return the exercise's rules, or the defaults for a function that is no exercise of this lesson."""
            return self.exercises.get(exercise, ExerciseRules())

        def owns_frame(self, frame: FrameType) -> bool:
            """Tell whether the frame runs code that is written in one of the notebook's cells."""
            return frame.f_globals is self.variables

        def owns_function(self, value: object) -> bool:
            """Tell whether the value is a function that is written in one of the notebook's cells."""
            return getattr(value, "__globals__", None) is self.variables

        def exercises_before(self, exercise: str) -> list[str]:
            """Return the exercises that come before this one in the lesson. There are none for an unknown name."""
            in_order = list(self.exercises)
            return in_order[: in_order.index(exercise)] if exercise in in_order else []

    NOTEBOOK = Notebook()

    def message_text(key: str, **fields: object) -> str:
        """Return the message with this key in the notebook's language, with its fields filled in."""
        return NOTEBOOK.words[key].format(**fields)

    # ----------------------------------------
    # Why a self-check did not pass, as the few labelled lines that the student reads.
    #
    # Those lines are called rows, and are kept as a dict from the key of a label to its text. For example,
    # `{"row.returned": "None"}` is shown as `Returned: None`. A row with an empty text is not shown.

    import linecache
    import textwrap
    from collections.abc import Collection
    from types import CodeType

    MAX_SHOWN = 240  # characters of one value or error
    WIDTH = 88  # JupyterLab has room for that in a window of 1280 pixels, beside its list of files
    CAUSE = "row.mistake"  # the key of the row that names the mistake, where that is known
    # These rows are not wrapped, so that they can be pasted.
    CODE_ROWS = ("row.call", "row.your-line", "row.line", "row.returned", "row.expected")
    # These rows are shown below all others. "row.first" says which earlier exercise to put right first.
    LAST_ROWS = (CAUSE, "row.hint", "row.first")
    ALIGNED_ROWS = (*CODE_ROWS, *LAST_ROWS, "row.problem", "row.raised")  # the longest of their labels sets the column

    Rows = dict[str, str]

    class Failure(Exception):
        """The reason why an answer does not pass its self-check.

        `rows` explain it in full. `reason` says it in a few words that follow the exercise's name, as in "gram is not
        written yet". `called` names the notebook's functions that ran during the failing call.
        """

        outcome = ""  # sums up a wrong result or an exception, so that `outcomes.py` can recognise a known mistake by it
        is_endless = False  # the call ran out of time

        def __init__(self, rows: Rows, reason: str = "", called: Collection[str] = ()):
            self.rows = rows
            self.reason = reason or message_text("state.fails")
            self.called = called

    def failure_with_hint(hint_key: str, reason_key: str, **fields: str) -> Failure:
        """Return a failure whose only row is a hint. The two keys name messages, and `fields` fill in both."""
        return Failure({"row.hint": message_text(hint_key, **fields)}, message_text(reason_key, **fields))

    def laid_out(heading: str, rows: Rows) -> str:
        """Return the heading with the rows under it, in two columns: the labels and their texts."""
        label_width = max(len(message_text(key)) for key in ALIGNED_ROWS)
        indent = " " * (label_width + len("  : "))  # up to the second column: two spaces, a label, a colon and a space
        lines = [heading]
        # False sorts before True, so `LAST_ROWS` go last. The order is otherwise kept.
        for key in sorted(rows, key=lambda key: key in LAST_ROWS):
            text = rows[key]
            label = f"  {message_text(key)}: ".ljust(len(indent))
            if not text:
                continue
            if key in CODE_ROWS:
                lines.append(label + text)
            else:
                lines += textwrap.wrap(text, WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False)
        return "\n".join(lines)

    def clipped(text: str) -> str:
        """Return the text on one line, cut short if it is long."""
        return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")

    def quoted_line(code: CodeType, number: int) -> str:
        """Return a line of the student's code with its place, as in `return X @ X    (line 3, in gram)`."""
        source = linecache.getline(code.co_filename, number).strip()
        return message_text("check.place", source=source, number=number, name=code.co_name)

    # ----------------------------------------
    # Reads the source of the student's functions for a barred call: the use of something that the exercise forbids.
    #
    # Such a call counts even on a branch that is never taken. A path is a dotted name as a list, such as ["np", "linalg"].

    import inspect
    from collections.abc import Iterator

    class FunctionSource:
        """The source of one of the notebook's functions, with the names that it binds for itself."""

        def __init__(self, function: Any) -> None:
            source = textwrap.dedent(inspect.getsource(function))
            self.lines = source.split("\n")
            self.tree = ast.parse(source)
            # For each name that it imports or assigns, this has pairs (is_import, path). `import numpy as np` gives
            # {"np": [(True, ["numpy"])]}, and `la = np.linalg` gives {"la": [(False, ["np", "linalg"])]}.
            self.aliases = aliases_in(self.tree)
            # Its local names are the aliases, its parameters, the name of each `def`, and all else that it sets.
            self.local_names = set(self.aliases)
            for node in ast.walk(self.tree):
                if isinstance(node, ast.arg):
                    self.local_names.add(node.arg)
                elif isinstance(node, ast.FunctionDef):
                    self.local_names.add(node.name)
                elif isinstance(getattr(node, "ctx", None), ast.Store):
                    self.local_names.add(name_in(node))

        def meanings(self, path: list[str], hops_left: int = MAX_HOPS) -> Iterator[list[str]]:
            """Yield each path in a library that a dotted name in this function may stand for.

            For example, ["la", "inv"] gives ["numpy", "linalg", "inv"] after `import numpy.linalg as la`. `hops_left` is
            how many assignments may still be followed, so that `a = b` with `b = a` comes to an end.
            """
            if not path or not hops_left:
                return
            first_name, *rest = path
            # First, what the function itself binds that name to.
            for is_import, target_path in self.aliases.get(first_name, ()):
                if is_import:
                    yield target_path + rest
                elif target_path:  # it was assigned another dotted name, as in `la = np.linalg`
                    yield from self.meanings(target_path + rest, hops_left - 1)
            if first_name in self.local_names:  # it hides any global of that name
                return
            # Otherwise, what the notebook's global of that name holds now.
            value = NOTEBOOK.variables.get(first_name)
            if inspect.ismodule(value):
                yield value.__name__.split(".") + rest
            elif callable(value):
                module = str(getattr(value, "__module__", ""))
                notebooks_module = NOTEBOOK.variables.get("__name__")  # usually "__main__"
                if module != notebooks_module:  # it comes from a library, as after `from numpy.linalg import inv`
                    yield [*module.split("."), getattr(value, "__name__", ""), *rest]

        def is_students(self, node: ast.AST) -> bool:
            """Tell whether the node names something of the student's own.

            A bare name must be a local or a global. An attribute, as in `x.sort`, must be a member of one of the classes
            that the student wrote, whatever `x` is.
            """
            name = name_in(node)
            if isinstance(node, ast.Name):
                return name in self.local_names or name in NOTEBOOK.variables
            students_classes = filter(_is_students_class, NOTEBOOK.variables.values())
            return any(name in vars(students_class) for students_class in students_classes)

    def refuse_barred_source(rules: ExerciseRules) -> None:
        """Raise `Failure` if the answer that is being checked, or a helper that it can reach, uses something barred."""
        if not rules.barred:
            return
        exercise = NOTEBOOK.current_exercise
        earlier = NOTEBOOK.exercises_before(exercise)  # their answers are not searched, even if this answer calls them
        # `reachable` yields every node of the answer and of its helpers, each with the `FunctionSource` that it is part of.
        # `start` is for code to search besides those functions, and here there is none.
        for source, node in reachable(start=[], exercise=exercise, earlier=earlier, definitions=_definitions):
            library_paths = source.meanings(dotted(node))  # `dotted` gives ["la", "inv"] for the node of `la.inv`
            # `is_students` keeps a student's own `sorted`, for example, from being taken for Python's.
            barred_name = barred_use(node, rules.barred, library_paths, source.is_students)
            if barred_name:
                line = source.lines[getattr(node, "lineno", 1) - 1]
                raise barred_failure(rules, barred_name, line.strip())

    def barred_failure(rules: ExerciseRules, barred_name: str, line: str) -> Failure:
        """Return the failure that says that this line of the student's uses a barred function or package."""
        # Some exercises also bar a call that a library makes for the student, and the message then says so.
        key = "said.barred-in-libraries" if rules.barred_in_libraries else "said.barred"
        rows = {"row.your-line": line, CAUSE: message_text(key, name=barred_name)}  # the student reads these, by label
        return Failure(rows, reason=message_text("state.barred"))

    def _definitions(name: str) -> Iterator[tuple[FunctionSource, ast.AST]]:
        """Yield (source, node) for the parts of the student's function with this name: its parameters, statements, etc.

        For a class, do so for each method. A name that stands for anything else yields nothing.

        The parts are yielded in place of the whole `def`, because `reachable` only enters a `def` whose name the student's
        code mentions. A model's `fit` must be searched even if only the self-check calls it.
        """
        value = NOTEBOOK.variables.get(name)
        candidates = vars(value).values() if _is_students_class(value) else [value]
        for candidate in candidates:
            function = getattr(candidate, "__wrapped__", candidate)  # look through a decorator
            if not NOTEBOOK.owns_function(function):
                continue
            try:
                source = FunctionSource(function)
            except (OSError, SyntaxError):  # it was not typed in a cell, or is part of a longer statement
                continue
            def_statement = source.tree.body[0]
            for node in ast.iter_child_nodes(def_statement):
                yield source, node

    def _is_students_class(value: object) -> bool:
        return isinstance(value, type) and value.__module__ == NOTEBOOK.variables.get("__name__")

    # ----------------------------------------
    # Reads a table, which is a pandas DataFrame or Series, as plain data, and compares two. It never imports pandas.

    import sys
    from types import SimpleNamespace

    ENTRY_TYPES = (str, int, float, type(None))  # None stands for any missing value
    # Any other dtype is noted as None. When the table is rebuilt, pandas then infers it from the column's entries.
    KEPT_DTYPES = ("float64", "int64", "bool")

    def is_table(value: object) -> bool:
        """Tell whether the value is a DataFrame or a Series. It cannot be one unless someone has imported pandas."""
        pandas = sys.modules.get("pandas")
        return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))

    def table_in(value: Any) -> SimpleNamespace | None:
        """Return a table as plain lists, under the same field names as the sandbox's `DataTable`.

        `index` labels the rows, and `labels` the columns. A Series has one column. Return None if the value is no table,
        or holds anything but text and numbers, such as dates.
        """
        if not is_table(value):
            return None
        is_series = value.ndim == 1
        frame = value
        if is_series:
            frame = value.to_frame(name=0 if value.name is None else value.name)  # 0 is pandas' label for a nameless column
        columns = [_entries(column) for _, column in frame.items()]
        # `to_flat_index` makes a tuple of each label that has several levels, and such a table is refused below.
        index = _entries(frame.index.to_flat_index().to_series())
        labels = _entries(frame.columns.to_flat_index().to_series())
        index_name = frame.index.name if isinstance(frame.index.name, str) else None
        for entries in (index, labels, *columns):
            if not all(isinstance(entry, ENTRY_TYPES) for entry in entries):
                return None
        dtypes = [dtype if dtype in KEPT_DTYPES else None for dtype in map(str, frame.dtypes)]
        return SimpleNamespace(
            is_series=is_series, index=index, labels=labels, columns=columns, dtypes=dtypes, index_name=index_name
        )

    def table_flaw(result: Any, right: Any, tolerance: float) -> tuple[str, dict[str, str]] | None:
        """Return the key and fields of a message on the first way in which `result` differs from `right`, or None.

        Both come from `table_in`, so `result` is None if the student returned no table. The columns may come in any order.

        The labels of the rows are compared if `right` has a label that is no integer, or if its index has a name, as after
        `groupby("year")`. Other labels only number the rows, and a right answer may number them anew.
        """
        if result is None or result.is_series != right.is_series:
            return "table.type", {"kind": "Series" if right.is_series else "DataFrame"}
        result_labels = right.labels if right.is_series else result.labels  # so the name of a Series is ignored
        if len(result_labels) != len(right.labels) or set(result_labels) != set(right.labels):
            return "table.columns", {"names": ", ".join(map(repr, right.labels))}
        if len(result.index) != len(right.index):
            return "table.rows", {"found": str(len(result.index)), "wanted": str(len(right.index))}
        do_row_labels_count = right.index_name is not None or any(not isinstance(label, int) for label in right.index)
        if do_row_labels_count and tuple(result.index) != tuple(right.index):
            return "table.index", {}
        result_columns = dict(zip(result_labels, result.columns, strict=True))
        for label, right_column in zip(right.labels, right.columns, strict=True):
            if not _is_same_column(result_columns[label], right_column, tolerance):
                return ("fault.differs", {}) if right.is_series else ("table.values", {"name": repr(label)})
        return None

    def _entries(column: Any) -> list[Any]:
        """Return the entries of a Series as Python's own values, with None for each that is missing."""
        entries: list[Any] = []
        for entry, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True):
            if is_missing:
                entries.append(None)
            else:
                entries.append(entry.item() if isinstance(entry, np.generic) else entry)
        return entries

    def _is_same_column(column: Any, right_column: Any, tolerance: float) -> bool:
        """Tell whether a column agrees with the right one.

        Where the right entry is a float, the entry may be off by `tolerance` times the largest float of the right column.
        Every other entry must be equal.
        """
        unequal = [(entry, right) for entry, right in zip(column, right_column, strict=True) if entry != right]
        tolerance_applies = all(isinstance(entry, (int, float)) and isinstance(right, float) for entry, right in unequal)
        if not tolerance_applies:  # some unequal entry is text or missing, or its right entry is no float
            return False
        sizes = [abs(right) for right in right_column if isinstance(right, float) and np.isfinite(right)]
        slack = tolerance * (max(sizes, default=0) or 1)  # a column of zeros counts as having the size 1
        entries = np.array([entry for entry, _ in unequal], dtype=float)
        right_entries = np.array([right for _, right in unequal], dtype=float)
        return is_close(entries, right_entries, np.full(len(unequal), slack))

    # ----------------------------------------
    # Tries an answer that is a class with `fit` and `predict`. "Model" here means an instance of such a class.
    #
    # First the class is tried as one function, `Class(*settings).fit(X, y).predict(X_new)`. Then it is tried as it is used in
    # practice, such as with a second `fit`, to see whether it keeps state that it should not.

    import copy
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, NamedTuple

    DATA_PARAMETERS = ("X", "y", "X_new")  # the last arguments. Those before them, the settings, go to the constructor
    SAME_RESULT = 1e-6  # the relative difference that rounding may make

    class Use(NamedTuple):
        """Code that runs before a call, and must make no difference to the call's result."""

        key: str  # of the message that says what went wrong if it does make a difference
        before: str  # the code that runs first. Its inputs are made up, so it is no fault if it raises
        function: str  # an expression for what is then called
        arguments: Sequence[str]  # an expression for each argument of that call

        @property
        def call(self) -> str:
            return f"{self.function}({', '.join(self.arguments)})"

    class ModelFunction:
        """A class with `fit` and `predict`, wrapped as one function of its settings, `X`, `y` and `X_new`."""

        def __init__(self, model_class: type) -> None:
            self._class = model_class
            self.lost_model = False  # whether `fit` failed to return the model, in the last call

        def __call__(self, *args: Any) -> Any:
            """Make a model, fit it, and return its predictions. That works even if `fit` lacks `return self`."""
            *settings, X, y, X_new = args
            model = self._class(*settings)
            returned = model.fit(X, y)
            self.lost_model = not hasattr(returned, "predict")
            fitted = model if self.lost_model else returned
            return fitted.predict(X_new)

    def as_function(answer: Callable[..., Any]) -> Callable[..., Any]:
        """Return a class wrapped as a `ModelFunction`, and a function as it is."""
        return ModelFunction(answer) if isinstance(answer, type) else answer

    def parameters_of(answer: Callable[..., Any]) -> list[str]:
        """Return the names of a function's parameters. For a class, return its constructor's, then X, y and X_new."""
        parameters = list(inspect.signature(answer).parameters)
        return [*parameters, *DATA_PARAMETERS] if isinstance(answer, type) else parameters

    def written_call(name: str, args: Sequence[str], is_model: bool) -> str:
        """Return a call as a student would type it: `gram(X)`, or for a class `Model(lam).fit(X, y).predict(X_new)`."""
        if not is_model:
            return f"{name}({', '.join(args)})"
        *settings, X, y, X_new = args
        return f"{name}({', '.join(settings)}).fit({X}, {y}).predict({X_new})"

    def uses_of_model(name: str, variables: Mapping[str, object]) -> list[Use]:
        """Return the code of four ways to use the class `name`, in each of which it must predict what a fresh model would.

        1. The model predicts for other rows first.
        2. A second model is fitted between this model's `fit` and its `predict`.
        3. A second model, with other settings, is made before this model's `fit`.
        4. The model is fitted on other data first, and is then fitted again.

        `variables` has the settings and then the data by name, as in `{"lam": 0.5, "X": ..., "y": ..., "X_new": ...}`.
        The other data are X and y without their first row, because a row can be dropped from data of any kind.
        """
        *settings, X, y, X_new = variables.keys()  # only the names, from which we write code as strings
        # Other settings, for a second model: each number is doubled, and anything else stays.
        doubled = [f"2 * {setting}" if type(variables[setting]) in (int, float) else setting for setting in settings]
        new_model = f"{name}({', '.join(settings)})"
        fit_my_model = f"my_model = {new_model}.fit({X}, {y})"
        other_rows = f"{X}[1:].copy()"
        fitted_on_other_data = f"{new_model}.fit({other_rows}, {y}[1:].copy())"

        predict_other_rows = f"{fit_my_model}\nmy_model.predict({other_rows})"
        fit_another_model = f"{fit_my_model}\n{fitted_on_other_data}"
        make_another_model = f"my_model = {new_model}\nother_model = {name}({', '.join(doubled)})"
        use_on_other_data = f"my_model = {fitted_on_other_data}\nmy_model.predict({other_rows})"
        fit_and_predict = f"my_model.fit({X}, {y}).predict"
        return [  # each has a message's key, the code that runs first, and then what is called on X_new
            Use("state.predict-twice", predict_other_rows, "my_model.predict", [X_new]),
            Use("state.two-models", fit_another_model, "my_model.predict", [X_new]),
            Use("state.two-models", make_another_model, fit_and_predict, [X_new]),
            Use("state.second-fit", use_on_other_data, fit_and_predict, [X_new]),
        ]

    def failing_use(model_class: type, args: Sequence[Any], result: object) -> Use | None:
        """Return the first use after which the class no longer predicts `result` for these arguments, or None.

        This runs the student's code in our own process, and so is only for the self-checks.
        """
        variables = {f"argument_{number}": value for number, value in enumerate(args)}
        for use in uses_of_model("Model", variables):
            namespace = {"Model": model_class, **copy.deepcopy(variables)}
            try:
                exec(use.before, namespace)
            except Exception:  # the made-up inputs do not suit the class, which proves nothing
                continue
            try:
                if not _is_same_result(eval(use.call, namespace), result):
                    return use
            except Exception:  # this call has the real arguments, on which a fresh model did not raise
                return use
        return None

    def _is_same_result(result: object, earlier_result: object) -> bool:
        """Tell whether two results agree: numbers up to rounding, and anything else by its `repr`."""
        numbers = numbers_in(result)
        earlier_numbers = numbers_in(earlier_result)
        if numbers is None or earlier_numbers is None:
            return repr(result) == repr(earlier_result)
        largest = np.abs(np.nan_to_num(earlier_numbers)).max(initial=0)
        return np.allclose(numbers, earlier_numbers, rtol=0, atol=SAME_RESULT * largest, equal_nan=True)

    # ----------------------------------------
    # Explains an exception that the student's code raised. Where we saw no reason for a hint, there is none.
    #
    # The explanation comes as rows: a dict from the key of a label, such as `row.hint`, to its text. A place is one step of a
    # traceback that lies in the notebook's own code. The placeholder is the `raise NotImplementedError` in a blank answer.

    import difflib
    import dis
    import itertools
    from types import CodeType, TracebackType

    NEARLY_THE_SAME_NAME = 0.8  # on difflib's scale from 0 to 1

    # The first pattern that is found in "ErrorType: message", with the student's line under it, gives the key of the hint.
    HINTS = {
        r"matmul: .*mismatch in its core dimension|not aligned": "hint.product",
        # As in "from shape (3,1) into shape (3,)".
        r"broadcast input array from shape \((\d+), ?1\) into shape \(\1,\)": "hint.column",
        r"broadcast": "hint.broadcast",
        # What follows a `\n` is about the student's line: here `np.ones(3, 1)`, and next `np.array([1], [2])`.
        r"Cannot interpret '\d+' as a data type.*\n.*(ones|zeros|empty)\(": "hint.shape-argument",
        r"(Field elements must be|only integer scalar arrays|\(\) takes).*\n.*(array|stack|concatenate)\(": "hint.one-list",
        r"'tuple' object is not callable\n.*\.shape\(": "hint.shape-called",
        r"'numpy.ndarray' object is not callable": "hint.array-called",
        r"'numpy' has no attribute '(p?inv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgE\w+)'": "hint.linalg",
        # A line with `/`, and not `//`.
        r"float(64)?' object cannot be interpreted as an integer\n.*[^/]/[^/]": "hint.whole-number",
        r"same number of dimensions|concatenation axis": "hint.pieces",
        r"must be square": "hint.square",
        r"^LinAlgError: Singular matrix": "hint.singular",
        r"truth value of an array": "hint.condition",
        r"values to unpack": "hint.unpacking",
        r"Cannot cast ufunc.* to dtype\('int": "hint.cast",
        r"^(UnboundLocal|Name)Error": "hint.name",
        r"was removed in": "hint.removed",
        r"can be converted to Python scalars": "hint.scalar",
        r"too many indices|invalid index to scalar|^AxisError": "hint.few-axes",
        r"^IndexError: .*out of (bounds|range)": "hint.index",
        r"^AttributeError": "hint.attribute",
        r"^(ModuleNotFound|Import)Error": "hint.import",
        r"^ZeroDivisionError": "hint.zero",
        r"^RecursionError": "hint.recursion",
        r"object is not callable": "hint.not-callable",
    }

    def error_rows(error: BaseException) -> Rows:
        """Return the rows that show the student's line, the error, and the hint that fits it, which may be empty.

        For an error inside the answer to an earlier exercise, the line is the one that calls that answer.
        """
        error_text = f"{type(error).__name__}: {error}"
        earlier_exercises = NOTEBOOK.exercises_before(NOTEBOOK.current_exercise)
        for caller, callee in itertools.pairwise(_places(error)):  # from the outermost call inwards
            name = callee.tb_frame.f_code.co_name
            if name in earlier_exercises:
                hint = message_text("hint.inside", name=name)
                return {"row.your-line": line_at(caller), "row.raised": clipped(error_text), "row.hint": hint}
        place = last_place(error)
        hint = _hint(error, error_text, place)
        return {"row.your-line": line_at(place), "row.raised": clipped(error_text), "row.hint": hint}

    def placeholder_failure(error: NotImplementedError) -> Failure | None:
        """Return the failure for a `raise NotImplementedError` that is still in the notebook. None if a library raised it.

        The failure says which function holds that placeholder, and whether anything else is written there. It is made
        of two messages: a hint, and a few words on the state of the exercise, such as "is not written yet".
        """
        place = last_place(error)
        if not place or not is_deliberate(error):
            return None
        code = place.tb_frame.f_code
        if not _is_blank(code):  # the placeholder was left among the student's code
            hint = message_text("hint.placeholder", name=code.co_name)
            return Failure({"row.your-line": line_at(place), "row.hint": hint}, message_text("state.placeholder"))
        function_or_class = code.co_qualname.partition(".")[0]  # for the method `Model.fit`, it is `Model`
        if function_or_class == NOTEBOOK.current_exercise:  # the answer is blank, or was written under another name
            return misnamed_failure(function_or_class) or failure_with_hint("hint.unwritten", "state.unwritten")
        # The answer calls another function, which is blank.
        return failure_with_hint("hint.calls-unwritten", "state.calls-unwritten", name=code.co_name)

    def misnamed_failure(exercise: str) -> Failure | None:
        """Return a failure that points to a function of the student's with nearly the exercise's name, or None."""
        helpers = {  # the notebook's functions other than the exercises, as in {"my_gram": "My_Gram"}
            name.lower(): name
            for name, value in NOTEBOOK.variables.items()
            if NOTEBOOK.owns_function(value) and name not in NOTEBOOK.exercises
        }
        nearest = difflib.get_close_matches(exercise.lower(), helpers, n=1, cutoff=NEARLY_THE_SAME_NAME)
        if not nearest:
            return None
        return failure_with_hint("hint.misnamed", "state.misnamed", found=helpers[nearest[0]], name=exercise)

    def wanted_form(rules: ExerciseRules) -> str:
        """Return the hint on what to assign, for an exercise whose answer is a variable: an option, or else a number."""
        key = "hint.option" if rules.options else "hint.number"
        return message_text(key, options=", ".join(map(repr, rules.options)))

    def last_place(error: BaseException) -> TracebackType | None:
        """Return the innermost step of the traceback that lies in the notebook, or None if none does."""
        places = _places(error)
        return places[-1] if places else None

    def line_at(place: TracebackType | None) -> str:
        """Return the student's line at this place, with its number and function. Without a place, return ""."""
        return quoted_line(place.tb_frame.f_code, place.tb_lineno) if place else ""

    def is_deliberate(error: BaseException) -> bool:
        """Tell whether the error comes from a `raise` statement in the notebook's own code."""
        place = last_place(error)
        return place is not None and _failed_instruction(place).opname == "RAISE_VARARGS"  # the bytecode of `raise`

    def _places(error: BaseException) -> list[TracebackType]:
        """Return the steps of the traceback that lie in the notebook, from the outermost call inwards."""
        places = []
        step = error.__traceback__
        while step:
            if NOTEBOOK.owns_frame(step.tb_frame):
                places.append(step)
            step = step.tb_next
        return places

    def _hint(error: BaseException, error_text: str, place: TracebackType | None) -> str:
        """Return the first hint that fits the error, or "".

        `error_text` is "ErrorType: message". `place` is the innermost step of the traceback that lies in the notebook. It
        is None if the call never got into the student's code, as when their function takes other arguments.
        """
        if not place:
            is_about_arguments = isinstance(error, TypeError) and "argument" in error_text
            return message_text("hint.not-entered") if is_about_arguments else ""
        if is_deliberate(error):  # the student's own `raise`
            return message_text("hint.deliberate")
        if type(error) is NameError and error.name in NOTEBOOK.exercises:  # it uses an answer whose cell has not been run
            return message_text("hint.not-run", name=error.name)
        if isinstance(error, TypeError) and _failed_instruction(place).argrepr == "^":  # as in `x ^ 2` for `x ** 2`
            return message_text("hint.power")
        line = linecache.getline(place.tb_frame.f_code.co_filename, place.tb_lineno)
        instance = place.tb_frame.f_locals.get("self")  # None outside a method
        if instance is not None and (hint := _hint_on_self(error, instance, line)):
            return hint
        for pattern, key in HINTS.items():
            if re.search(pattern, f"{error_text}\n{line}"):
                return message_text(key)
        return ""

    def _hint_on_self(error: BaseException, instance: object, line: str) -> str:
        """Return the hint for an error on this line of a method, if it comes from a forgotten `self.`. Otherwise "".

        First find the names that the line reads and that have no value. For such a name `b`, there are two cases:

        1. This line reads `b` where it should read `self.b`.
        2. Some method sets a local `b` where it should set `self.b`.
        """
        if isinstance(error, NameError):  # the line reads a bare `b`, and the error is like "name 'b' is not defined"
            quoted_names = re.findall(r"'(\w+)'", str(error))
            missing_names = quoted_names[:1]
        else:  # the line may read a `self.b` that was never set, or is still None
            attributes_read = re.findall(r"\bself\.(\w+)\b(?! *=)", line)  # each `self.b` that no `=` follows
            missing_names = [name for name in attributes_read if getattr(instance, name, None) is None]
        for name in missing_names:
            if getattr(instance, name, None) is not None:  # case 1: `b` is missing, but `self.b` has a value
                return message_text("hint.self", name=name)
            if isinstance(error, UnboundLocalError):  # this method sets a local `b` itself, so case 2 does not apply
                continue
            if method_name := _method_with_local(type(instance), name):  # case 2
                return message_text("hint.not-stored", name=name, method=method_name)
        return ""

    def _method_with_local(owner: type, variable: str) -> str:
        """Return the name of the first method of the class that has this local variable, or "" if none has.

        A parameter counts as a local variable only in `__init__`, whose parameters are meant to be stored on `self`.
        """
        for method_name, method in inspect.getmembers(owner, inspect.isfunction):
            code = method.__code__
            skipped_arguments = 0 if method_name == "__init__" else code.co_argcount
            if variable in code.co_varnames[skipped_arguments:]:  # `co_varnames` starts with the arguments
                return method_name
        return ""

    def _failed_instruction(place: TracebackType) -> dis.Instruction:
        """Return the bytecode instruction that was running at this place when the error arose."""
        instructions = dis.get_instructions(place.tb_frame.f_code)
        # `tb_lasti` is the offset at which the code stopped. It may lie inside an instruction, just past its start.
        started = [instruction for instruction in instructions if instruction.offset <= place.tb_lasti]
        return started[-1]

    def _is_blank(code: CodeType) -> bool:
        """Tell whether the function has only one statement beside its docstring, which is then the placeholder."""
        try:
            function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
        except (OSError, SyntaxError):
            return False
        if not isinstance(function, ast.FunctionDef):
            return False
        statements = function.body[1:] if ast.get_docstring(function) else function.body
        return len(statements) == 1

    # ----------------------------------------
    # Recognises a known mistake by what it gives on a self-check's examples. To name the wrong one is worse than none.
    #
    # An outcome is a short text that sums up what an answer gave on one example. `olsgrade release` stores the outcomes of
    # each known mistake, and the student's are compared with those. For wrong numbers, the outcome is their shape and one
    # weighted sum of them, such as `2x3~1.2345678e+01`. A `#` in place of the `~` says that they are all whole numbers.

    from collections.abc import Sequence

    RIGHT = "ok"  # the example passes
    CRASH = "crash"  # it raises an exception
    # These two are only stored, for a mistake whose result depends on rounding.
    WRONG = "wrong"  # it fails, with any result
    EITHER = "?"  # it may pass or fail
    SEPARATOR = "; "  # between the outcomes of the examples, as they are stored
    MAX_OUTCOME_TEXT = 40  # characters of a result that is no number
    ENOUGH_EVIDENCE = 2  # to name a mistake: see `_evidence`

    def outcome_of(result: object) -> str:
        """Return the outcome of a wrong result, which is a short text that sums it up.

        - A number or an array of numbers gives its shape and a weighted sum of its entries, as in `2x3~1.2345678e+01`.
        - A tuple, list or dict that makes no such array gives the outcomes of its items, joined with commas.
        - Anything else gives the start of its `repr`.
        """
        if table := table_in(result):  # a pandas table, of which only the entries count
            result = table.columns
        array = numbers_in(result)
        if array is None:
            items = items_in(result)  # a dict of the items by key or position, or None if the result is no container
            if items is None:
                return repr(result)[:MAX_OUTCOME_TEXT].replace(";", ",")  # a semicolon would pass for the separator
            return ", ".join(map(outcome_of, items.values()))

        shape = "x".join(map(str, array.squeeze().shape))  # without axes of length 1, and so empty for one number
        if not np.isfinite(array).all():
            return f"{shape}:not finite"
        entries = array.real.ravel() * 1.0  # as floats, also if they were integers or booleans
        weights = np.log(np.arange(entries.size) + np.pi)  # irregular, so that other entries hardly ever give the same sum
        weighted_sum = entries @ weights + 0  # adding 0 turns -0.0 into 0.0
        are_whole_numbers = (entries == np.round(entries)).all()
        symbol = "#" if are_whole_numbers else "~"
        return f"{shape}{symbol}{weighted_sum:.7e}"

    def is_same_outcome(stored: str, observed: str) -> bool:
        """Tell whether an observed outcome fits the one that is stored for a mistake, item by item.

        A stored `EITHER` fits any outcome, and a stored `WRONG` fits any but a pass.
        """
        if stored == EITHER or (stored == WRONG and observed != RIGHT):
            return True
        stored_items = stored.split(", ")  # several items if the result was a container, and otherwise one
        observed_items = observed.split(", ")
        return len(stored_items) == len(observed_items) and all(map(_is_same_item, stored_items, observed_items))

    def _is_same_item(stored: str, observed: str) -> bool:
        """Tell whether two outcomes of one item are equal, or have the same shape and nearly the same sum.

        A sum is stored with fewer digits if its last digits vary from run to run. Only the stored digits must agree, give
        or take 1 in the last. So a stored `2x3~1.234e+01` fits an observed `2x3~1.2345678e+01`.
        """
        if stored == observed:
            return True
        # For example, `2x3~1.234e+01` has the shape `2x3`, the decimals `234` and the exponent `+01`.
        stored_shape, _, stored_sum = stored.replace("#", "~").partition("~")
        observed_shape, _, observed_sum = observed.replace("#", "~").partition("~")
        mantissa, _, exponent = stored_sum.partition("e")
        _, _, decimals = mantissa.partition(".")
        try:
            unit_of_last_digit = 10.0 ** (int(exponent) - len(decimals))
            difference = abs(float(stored_sum) - float(observed_sum))
        except ValueError:  # one of them is not the outcome of numbers
            return False
        is_stored_sum_zero = float(stored_sum) == 0  # `0.000e+00` must match exactly, or every tiny sum would fit it
        are_sums_close = difference < 1.5 * unit_of_last_digit
        return stored_shape == observed_shape and are_sums_close and not is_stored_sum_zero

    def known_mistake(mistakes: Sequence[Sequence[str]], observed: Sequence[str]) -> str:
        """Return the description of the known mistake that gives the `observed` outcomes on all examples, or "".

        Each of `mistakes` is a pair of a description and one outcome for each example, as in `("No .T", "ok; crash")`.
        Of several mistakes that fit, the one with the most evidence wins. A tie, or too little evidence, gives "".
        """
        evidence = {}  # for each mistake that fits, by its description
        for description, joined_outcomes in mistakes:
            stored = joined_outcomes.split(SEPARATOR)
            if len(stored) == len(observed) and all(map(is_same_outcome, stored, observed)):
                evidence[description] = sum(map(_evidence, stored))
        most = max(evidence.values(), default=0)
        best = [description for description in evidence if evidence[description] == most]
        return best[0] if len(best) == 1 and most >= ENOUGH_EVIDENCE else ""

    def _evidence(outcome: str) -> int:
        """Return how strongly one matching outcome points to a mistake: 0, 1, or enough by itself.

        A pass or a crash is no evidence, since many mistakes give one. Whole numbers or a word count 1, since several
        mistakes give the same. Numbers with decimals are enough, since hardly any two mistakes give the same.
        """
        if outcome in (RIGHT, WRONG, EITHER, CRASH):
            return 0
        has_decimals = "~" in outcome  # as in `2x3~1.234e+01`, where whole numbers have a `#`
        return ENOUGH_EVIDENCE if has_decimals else 1

    # ----------------------------------------
    # Watches the student's function while it runs: what it calls, where it returns, and for how long.

    import _thread
    import contextlib
    import threading
    from collections import deque

    MAX_SECONDS = 20
    MAX_LIBRARY_ARGUMENTS = 1000  # only so many of the latest are kept

    class Watch:
        """What one call of the student's function did. A barred call is one that the exercise's `rules` forbid."""

        def __init__(self, rules: ExerciseRules) -> None:
            self.called: set[str] = set()  # the names of the notebook's functions that ran
            self.barred: dict[str, str] = {}  # by the name of each barred function that ran: the student's line behind it
            # The values that the student's code passed to library functions. A self-check may look for XᵀX among them.
            self.library_arguments: deque[object] = deque(maxlen=MAX_LIBRARY_ARGUMENTS)
            self.has_printed = False
            self.return_line = ""  # the line at which the outermost of the notebook's functions returned
            self.out_of_time = False
            self._rules = rules
            # The student may reuse their answer to an earlier exercise, even if that answer makes a barred call.
            self._earlier_exercises = NOTEBOOK.exercises_before(NOTEBOOK.current_exercise)
            self._stack: list[FrameType] = []  # the notebook's functions that are running, with the innermost last

        @contextlib.contextmanager
        def watching(self) -> Iterator[None]:
            """Record the calls that the block makes, and stop it with a `KeyboardInterrupt` after `MAX_SECONDS`."""
            timer = threading.Timer(MAX_SECONDS, self._interrupt)
            timer.start()
            previous_profiler = sys.getprofile()
            sys.setprofile(self._record_event)
            try:
                yield
            finally:
                sys.setprofile(previous_profiler)
                timer.cancel()

        def _interrupt(self) -> None:
            """Stop the student's code as Ctrl-C would. This runs in the timer's thread."""
            self.out_of_time = True
            _thread.interrupt_main()

        def _record_event(self, frame: FrameType, event: str, builtin: object) -> None:
            """Record one call or return, as `sys.setprofile` reports it. For a "c_call", `builtin` is what is called."""
            if event == "call" and NOTEBOOK.owns_frame(frame):  # one of the student's functions starts
                self._stack.append(frame)
                self.called.add(frame.f_code.co_name)
            elif event == "return" and self._stack and frame is self._stack[-1]:  # the innermost of those ends
                self._stack.pop()
                if not self._stack:  # it was the outermost too, and so the answer itself
                    self.return_line = quoted_line(frame.f_code, frame.f_lineno)
            elif event == "c_call" and builtin is print:
                self.has_printed = True
            elif event == "call" and self._stack:  # a library's function starts, while the student's code is running
                students_frame = self._stack[-1]
                if frame.f_back is students_frame:  # the student's code calls it directly
                    self.library_arguments.extend(frame.f_locals.values())  # its only locals so far are its arguments
                barred_name = barred_call(
                    frame, self._rules.barred, self._rules.barred_in_libraries, self._earlier_exercises, NOTEBOOK.owns_frame
                )
                if barred_name:  # such as "numpy.linalg.lstsq". It is "" if the call is allowed
                    self.barred[barred_name] = quoted_line(students_frame.f_code, students_frame.f_lineno)

    # ----------------------------------------
    # Calls the student's function on one example of a self-check.
    #
    # A `Failure` explains itself in rows: a dict from the key of a label, such as `row.hint`, to its text. An empty text
    # hides its row. `CAUSE` is the label of the row that names the mistake.

    import warnings

    Answer = Callable[..., Any]  # the student's function, or a class with `fit` and `predict`

    class ExampleCall:
        """One finished call of the student's answer. Whether its `result` is right is for the caller to judge."""

        def __init__(
            self,
            answer: Answer,
            args: Sequence[Any],
            note: str = "",
            may_raise: bool = False,
            rules: ExerciseRules | None = None,
        ) -> None:
            """Call the answer on copies of `args`. Raise `Failure` unless it returns something, within the rules.

            `note` is the author's description of the example. With `may_raise`, the call may also return None or raise an
            exception, which is kept in `raised`. The `rules` say what the answer may not do, such as call `inv` or change
            its arguments. By default they are those of the exercise that is being checked.
            """
            rules = rules or NOTEBOOK.rules_of(NOTEBOOK.current_exercise)
            # A list of numbers becomes an array of floats, except at the positions where the exercise wants a list.
            self.args = [arg if position in rules.list_arguments else _as_array(arg) for position, arg in enumerate(args)]
            self.note = note
            self.watch = Watch(rules)  # it records what the call does, such as which functions it calls
            self.result: Any = None
            self.raised: BaseException | None = None
            self._answer = answer

            function = as_function(answer)  # a class becomes a `ModelFunction`, which makes a model, fits it and predicts
            passed_args = copy.deepcopy(self.args)
            self._run(function, passed_args)

            if self.watch.barred:  # it maps each forbidden function that ran to the student's line that led to it
                barred_name, line = next(iter(self.watch.barred.items()))  # only the first is reported
                raise barred_failure(rules, barred_name, line)
            if isinstance(self.raised, NotImplementedError) and (unwritten := placeholder_failure(self.raised)):
                raise unwritten  # the blank answer's `raise NotImplementedError` is still there
            if not may_raise:
                self._require_a_result()
            if isinstance(function, ModelFunction) and function.lost_model:  # its `fit` lacks `return self`
                raise self.failure({"row.your-line": "", CAUSE: message_text("form.lost-model")})
            if not rules.may_change_arguments:
                self._refuse_changed_arguments(passed_args)
            if isinstance(answer, type) and not self.raised:
                self._refuse_leftover_state(answer)

        def failure(self, rows: Rows) -> Failure:
            """Return a failure that shows this call, the line at which it returned, and the author's note, then `rows`.

            `rows` may also replace any of those three, or hide one by giving it an empty text.
            """
            is_class = isinstance(self._answer, type)
            call = written_call(NOTEBOOK.current_exercise, list(map(_as_code, self.args)), is_class)
            first_rows = {"row.call": call, "row.your-line": self.watch.return_line, "row.note": self.note}
            failure = Failure(first_rows | rows, called=self.watch.called)
            # The outcome is a short text for what the call gave. It is later compared with those of the known mistakes.
            if self.raised:
                failure.outcome = "refuses" if isinstance(self.raised, np.linalg.LinAlgError) else CRASH
            else:
                failure.outcome = outcome_of(self.result)
            return failure

        def _run(self, function: Answer, args: list[Any]) -> None:
            """Call the function under watch, and keep its result or exception. Raise `Failure` if it runs out of time."""
            try:
                # A warning costs nothing, but on stderr it would fail nbgrader's Validate.
                with warnings.catch_warnings(action="ignore"), self.watch.watching():
                    self.result = function(*args)
            except KeyboardInterrupt as interrupt:
                if not self.watch.out_of_time:  # the student pressed the stop button
                    raise
                rows = {
                    "row.your-line": line_at(last_place(interrupt)),
                    "row.problem": message_text("problem.stopped", seconds=MAX_SECONDS),
                    "row.hint": message_text("hint.endless"),
                }
                failure = self.failure(rows)
                failure.reason = message_text("state.endless")
                failure.is_endless = True
                raise failure from None
            except (Exception, SystemExit) as error:
                self.raised = error

        def _require_a_result(self) -> None:
            """Raise `Failure` if the call raised an exception or returned None."""
            if self.raised:
                raise self.failure(error_rows(self.raised))
            if self.result is None:
                hint = message_text("hint.printing") if self.watch.has_printed else ""
                raise self.failure({"row.returned": "None", CAUSE: message_text("fault.none"), "row.hint": hint})

        def _refuse_changed_arguments(self, passed_args: list[Any]) -> None:
            """Raise `Failure` if the call changed one of `passed_args`, the copies of the arguments that it was given."""
            # If there are more arguments than parameters, the function has a `*args`, so the rest are named "args".
            parameters = itertools.chain(parameters_of(self._answer), itertools.repeat("args"))
            for name, before, after in zip(parameters, self.args, passed_args, strict=False):
                if repr(_contents(before)) != repr(_contents(after)):  # as text, in which nan equals nan
                    key = "form.changed" if isinstance(before, np.ndarray) else "form.changed-list"
                    problem = message_text("problem.changed", name=name, value=shown(after))
                    raise self.failure({"row.your-line": "", "row.problem": problem, CAUSE: message_text(key, name=name)})

        def _refuse_leftover_state(self, model_class: type) -> None:
            """Raise `Failure` if the class predicts something else after an earlier use, such as a `fit` on other data."""
            # `failing_use` tries several such uses, and returns the first after which the prediction is not `self.result`.
            if use := failing_use(model_class, self.args, self.result):
                cause = message_text(use.key)  # it says which earlier use made the difference
                raise self.failure({"row.call": "", "row.your-line": "", CAUSE: cause})

    def shown(value: object) -> str:
        """Return a value as one line of text, with enough digits to show a difference that matters."""
        if is_table(value):
            return clipped(_as_code(value))
        array = None if isinstance(value, tuple) else numbers_in(value)  # a tuple must not look like an array
        if array is None:
            return clipped(repr(value))
        return clipped(np.array2string(array, separator=", ", formatter={"all": _entry_text}))

    def _entry_text(entry: Any) -> str:
        """Return one entry of an array as text, with up to 11 significant digits if it is a float."""
        return f"{entry:.11g}" if isinstance(entry, float | complex | np.inexact) else str(entry)

    def _as_code(value: Any) -> str:
        """Return Python code that makes the value, for the student to paste."""
        if is_table(value):
            return f"pd.{type(value).__name__}({value.to_dict()})"
        return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)

    def _as_array(value: object) -> object:
        """Return a list of numbers as an array of floats, and anything else as it is."""
        is_list_of_numbers = isinstance(value, list) and numbers_in(value) is not None
        return np.array(value, dtype=float) if is_list_of_numbers else value

    def _contents(argument: object) -> object:
        """Return what an array, a container or a table holds, as plain values whose `repr` leaves nothing out.

        Return None for any other argument, so that it never counts as changed.
        """
        if isinstance(argument, np.ndarray):
            return argument.tolist()
        if isinstance(argument, list | tuple | dict):
            return argument
        return table_in(argument)  # a pandas table as plain lists, or None if it is no table

    # ----------------------------------------
    # Judges the result of a self-check's example, and names a fault in its form as the grader does.
    #
    # `right` is the result that the author expects. A result has the wrong form if its numbers may be right, but come in
    # another shape or container. A `Failure` explains itself in rows: a dict from the key of a label, such as `row.hint`, to
    # its text. An empty text hides its row. `CAUSE` is the label of the row that names the mistake.

    from collections.abc import Callable, Iterator

    WantedShape = tuple[int, ...] | None  # None stands for a vector of any length
    IsRight = Callable[[NDArray[Any]], object]  # tells whether numbers that have the wanted shape are right

    def matches(result: object, right: Any, tolerance: float) -> bool:
        """Tell whether the student's result agrees with the right one, by the same rule as the grader's.

        Tables, tuples and dicts are compared item by item, strings exactly, and numbers within the tolerance. A result of
        True is wrong where 1 is expected, but a result of 1 is right where True is.
        """
        if is_table(right):  # a pandas DataFrame or Series. `table_flaw` gives the first difference, or None
            return table_flaw(table_in(result), table_in(right), tolerance) is None
        result = _series_as_list(result)
        if isinstance(right, str):
            return isinstance(result, str) and result == right
        right_items = items_in(right)  # as a dict, by key or by position
        if right_items is not None:  # a dict, a tuple, or a list that holds more than numbers
            items = _result_items(result, wants_dict=isinstance(right, dict))
            if items.keys() != right_items.keys():
                return False
            return all(matches(items[key], right_items[key], tolerance) for key in right_items)
        array = numbers_in(result)
        right_array = np.asarray(right)
        if array is None or (array.dtype == bool and right_array.dtype != bool):
            return False
        return is_close(array, right_array.astype(float), _allowed_error(right, tolerance))

    def require_match(call: ExampleCall, right: Any, tolerance: float) -> None:
        """Raise a `Failure` that shows the difference, unless the call returned the right result."""
        result = call.result
        if matches(result, right, tolerance):
            return
        rows = {"row.returned": shown(result), "row.expected": shown(right)}
        # Each kind of right result adds its own explanation, if it has one.
        if is_table(right):
            # `table_flaw` describes the first difference. It is never None here, so the `or` is only for the type checker.
            key, fields = table_flaw(table_in(result), table_in(right), tolerance) or ("", {})
            rows["row.problem"] = message_text(key, **fields)
        elif isinstance(right, dict) and isinstance(result, dict) and result.keys() != right.keys():
            rows[CAUSE] = message_text("form.keys", keys=", ".join(map(repr, right)))
        elif isinstance(right, str):
            if is_misspelt(result, right):  # it differs only in capitals, spaces or punctuation
                rows[CAUSE] = message_text("form.spelling")
        else:
            rows["row.problem"] = _first_difference(result, right, tolerance)
            is_number_or_array = items_in(right) is None  # as opposed to a tuple or a dict, which has items
            if is_number_or_array:  # the numbers may be right but in another form, such as a column for a vector
                rows |= _form_rows(result, np.shape(right), is_right=lambda array: matches(array, right, tolerance))
        raise call.failure(rows)

    def require_numbers(call: ExampleCall, shape: WantedShape, is_right: IsRight, expected: str) -> None:
        """Raise a `Failure` unless the call returned numbers of this shape that `is_right` accepts.

        `expected` describes a right result to the student.
        """
        if not _is_accepted(call.result, shape, is_right):
            rows = {"row.returned": shown(call.result), "row.expected": expected}
            raise call.failure(rows | _form_rows(call.result, shape, is_right))

    def _allowed_error(right: Any, tolerance: float) -> NDArray[Any]:
        """Return how far each entry may be off: `tolerance * max(1, largest)`, for the largest absolute value in `right`.

        If `right` holds integers, `allowance` caps the error at well under 1, so that no other whole number passes. But a
        list such as [1, 2] is the author's short way to write an array of floats, so it is converted to avoid the cap.
        """
        dtype = float if isinstance(right, list) else None
        return allowance(np.asarray(right, dtype), tolerance)

    def _is_accepted(value: object, shape: WantedShape, is_right: IsRight) -> bool:
        """Tell whether the value holds numbers of the wanted shape, which `is_right` accepts."""
        array = numbers_in(value)
        if array is None:
            return False
        has_wanted_shape = array.ndim == 1 if shape is None else array.shape == shape
        with np.errstate(all="ignore"):
            return has_wanted_shape and bool(is_right(array))

    def _form_rows(result: object, shape: WantedShape, is_right: IsRight) -> Rows:
        """Return the rows that say what is wrong with the form of a result. There are none if its form is right.

        If the result would be right in another form, as when a column is flattened, the rows name the form as the mistake.
        Otherwise they say only that the result holds no numbers, or has another shape.
        """
        for fault_key, other_form in _other_forms(result, shape):
            if _is_accepted(other_form, shape, is_right):
                # The empty text hides the caller's row on a wrong entry or shape, since the numbers are right.
                return {"row.problem": "", CAUSE: message_text(fault_key)}
        array = numbers_in(result)
        if array is None:
            return {"row.hint": message_text("hint.numbers")}
        if shape is not None and array.shape != shape:
            return {"row.problem": message_text("problem.shape", name="result", found=array.shape, wanted=shape)}
        return {}

    def _other_forms(result: object, shape: WantedShape) -> Iterator[tuple[str, object]]:
        """Yield guesses at what the student meant to return, each as (the key of a message on the fault, the guess).

        For example, a column of shape (3, 1) gives ("form.spare-axis", its entries as a vector), if `shape` is (3,).
        """
        array = numbers_in(result)
        if array is not None:
            wanted = (array.size,) if shape is None else shape
            if fault_key := axis_fault(array, wanted):  # it is "" unless the shapes differ only in axes of length 1
                yield fault_key, array.reshape(wanted)
        if isinstance(result, tuple) and 0 < len(result) <= MAX_PARTS:
            for item in result:
                yield "form.several", item  # one item of a short tuple, without the others
            pieces = [piece.ravel() for piece in map(numbers_in, result) if piece is not None]
            if len(pieces) == len(result):  # every item holds numbers, so they can be joined into one vector
                yield "form.pieces", np.concatenate(pieces)

    def _first_difference(result: object, right: Any, tolerance: float, name: str = "result") -> str:
        """Return a sentence on where the result first differs, such as "result[1] is 3, and should be 4."

        `name` is what the sentence calls this part of the result. Return "" if there is no place to point at, as when the
        whole right result is a single number.
        """
        right_items = items_in(right)  # as a dict, by key or by position
        if right_items is not None:  # a dict, a tuple, or a list that holds more than numbers
            items = _result_items(result, wants_dict=isinstance(right, dict))
            for key, right_item in right_items.items():
                if key in items and not matches(items[key], right_item, tolerance):
                    return _first_difference(items[key], right_item, tolerance, f"{name}[{key!r}]")
            return ""

        array = numbers_in(result)
        right_array = numbers_in(right)
        if array is None or right_array is None:
            return ""
        is_whole_result = name == "result"  # as opposed to one of its items, which has a name like `result[0]`
        if is_whole_result and right_array.size <= 1:
            return ""
        if array.shape != right_array.shape:
            return message_text("problem.shape", name=name, found=array.shape, wanted=right_array.shape)
        is_near = abs(array - right_array.astype(float)) <= _allowed_error(right, tolerance)
        if is_near.all():
            return ""
        index = tuple(np.argwhere(~is_near)[0].tolist())  # of the first wrong entry. It is () for a single number
        entry_name = f"{name}{list(index)}" if index else name
        return message_text("problem.entry", name=entry_name, found=shown(array[index]), wanted=shown(right_array[index]))

    def _series_as_list(result: Any) -> Any:
        """Return a pandas Series as the list of its values, and anything else as it is."""
        is_series = is_table(result) and result.ndim == 1
        return result.tolist() if is_series else result

    def _result_items(result: object, wants_dict: bool) -> dict[Any, Any]:
        """Return the result's items as a dict: by their keys if a dict is wanted, and otherwise by their positions.

        A result of the wrong kind, such as a number, gives `{None: result}`, so that its keys differ from the right ones.
        """
        result = _series_as_list(result)
        if wants_dict:
            return result if isinstance(result, dict) else {None: result}
        is_sequence = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim > 0)
        return dict(enumerate(result)) if is_sequence else {None: result}

    # ----------------------------------------
    # The kinds of example that suit any subject, for an author to call in a self-check.
    #
    # Each calls the student's `function` with the arguments that follow it, and raises `Failure` if the function gets the
    # example wrong. Where there is a `hint`, it describes the example, and is shown with the failure.

    import dataclasses

    def selfcheck_equal(function: Answer, *args: Any, expected: Any, hint: str = "", tolerance: float = TOLERANCE) -> None:
        """Require that the result matches `expected`, by the same rule as the grader's."""
        require_match(ExampleCall(function, args, hint), expected, tolerance)

    def selfcheck_label(function: Answer, matrix: Any, expected: str, hint: str = "") -> None:
        """Require that `function(matrix)` is exactly the expected string."""
        selfcheck_equal(function, matrix, expected=expected, hint=hint)

    def selfcheck_bars(function: Answer, *args: Any, barred: list[str], indirect: bool = False) -> None:
        """Require that the function uses none of the `barred` functions or packages, in its source or when it is called.

        With `indirect`, no library may call them on its behalf either. Whether the result is right is not checked.
        """
        usual_rules = NOTEBOOK.rules_of(NOTEBOOK.current_exercise)
        rules = dataclasses.replace(usual_rules, barred=barred, barred_in_libraries=barred if indirect else ())
        refuse_barred_source(rules)  # this reads the source of the answer whose self-check is running
        ExampleCall(function, args, rules=rules)  # this makes the call, and fails if anything barred runs

    # ----------------------------------------
    # Everything that the self-checks ask of IPython: to report each cell, to let "Run all" go on, and to hide test plots.
    #
    # An editor stops a run when the kernel reports that a cell failed. The kernel reads that from the cell's result after
    # the `post_run_cell` event, so clearing the error there lets the run go on.
    #
    # A cell is guarded while its errors are shown in a few lines, in place of a traceback. A cell of the lesson that uses the
    # student's answers first calls `exercises_pass`. That adds each exercise that does not pass yet to `NOTEBOOK.awaited`,
    # and the cell is then skipped. An answer is outdated if its cell last ran without making a new one.

    import traceback

    import matplotlib.pyplot as plt
    from IPython.core.getipython import get_ipython
    from IPython.utils.capture import capture_output

    class EndOfCell(Exception):
        """Skips the rest of a guarded cell. The reason has been printed."""

    @dataclass
    class History:
        """What the cells that have run so far have done."""

        running_cell: str = ""  # its text
        skipped_cells: dict[str, None] = field(default_factory=dict)  # their texts, as a set that keeps its order
        # By exercise: its latest function, and the id of the cell whose `def` made it, if that is known.
        definitions: dict[str, tuple[object, object]] = field(default_factory=dict)
        # For each outdated answer: the error that stopped its cell, or None if the cell no longer defines it.
        outdated: dict[str, Any] = field(default_factory=dict)
        usual_handler: tuple[Any, Any] | None = None  # IPython's own handler of errors, kept here while a cell is guarded

    HISTORY = History()

    def follow_cells() -> None:
        """Have IPython call `_before_cell` and `_after_cell` around every cell.

        The notebook's set-up cell may be run again, so the hooks of its last run are removed first. Nothing happens outside
        IPython, or if the self-checks were installed in other globals than the kernel's.
        """
        shell: Any = get_ipython()
        if shell is None or shell.user_ns is not NOTEBOOK.variables:
            return
        for event, hook in (("pre_run_cell", _before_cell), ("post_run_cell", _after_cell)):
            for old_hook in list(shell.events.callbacks[event]):
                if hasattr(old_hook, "is_self_check"):
                    shell.events.unregister(event, old_hook)
            vars(hook)["is_self_check"] = True  # this sets the attribute that the loop above looks for
            shell.events.register(event, hook)

    def guard_cell() -> None:
        """Guard the rest of the running cell: an error then gives a few lines, and does not stop "Run all"."""
        shell: Any = get_ipython()
        is_guarded_already = HISTORY.usual_handler is not None
        if shell and not is_guarded_already:
            HISTORY.usual_handler = (shell.custom_exceptions, shell.CustomTB)
            shell.set_custom_exc((Exception,), _explain_error)

    def run_skipped_cells() -> None:
        """Run the skipped cells, in the order in which they were skipped, because the running cell may need what they make.

        Their output is hidden. One that fails, or has to wait again, stays on the list of skipped cells.
        """
        shell: Any = get_ipython()
        # Save the running cell's state, which the loop overwrites.
        running_cell = HISTORY.running_cell
        awaited = NOTEBOOK.awaited
        for text in list(HISTORY.skipped_cells):
            if text == running_cell:  # the running cell is on the list itself. It needs only the cells listed before it
                break
            HISTORY.running_cell = ""  # otherwise the skipped cell's `exercises_pass` would call this function again
            NOTEBOOK.awaited = set()  # the skipped cell adds each exercise that it still has to wait for
            with contextlib.suppress(Exception), capture_output(), no_plots():
                exec(shell.transform_cell(text), NOTEBOOK.variables)
                if not NOTEBOOK.awaited:
                    del HISTORY.skipped_cells[text]
        HISTORY.running_cell = running_cell
        NOTEBOOK.awaited = awaited

    def outdated_failure(exercise: str) -> Failure | None:
        """Return a failure if the last run of the exercise's cell made no answer, and otherwise None.

        The kernel may still hold an older answer, which must not pass in its place.
        """
        if exercise not in HISTORY.outdated:
            return None
        error = HISTORY.outdated[exercise]
        if not error:  # the cell ran to its end, but no longer defines the answer
            return misnamed_failure(exercise) or failure_with_hint("hint.gone", "state.gone", name=exercise)
        rules = NOTEBOOK.exercises[exercise]
        # In a multiple-choice exercise, `choice = b` for `choice = "b"` gives a `NameError` that names one of the options.
        lacks_quotes = type(error) is NameError and option_in(error.name, rules.options) is not None
        hint = wanted_form(rules) if lacks_quotes else message_text("hint.cell-stopped", name=exercise)
        rows = {"row.raised": f"{type(error).__name__}: {error}", "row.hint": hint}
        return Failure(rows, message_text("state.cell-stopped"))

    @contextlib.contextmanager
    def no_plots() -> Iterator[None]:
        """Hide all that the block displays, and afterwards close the figures that it opened. Its prints still show."""
        already_open = set(plt.get_fignums())
        try:
            with capture_output(stdout=False, stderr=False, display=True):
                yield
        finally:
            for number in set(plt.get_fignums()) - already_open:
                plt.close(number)

    def _explain_error(_shell: object, _type: object, error: Exception, *_: object, **__: object) -> None:
        """Print the line, the error and a hint for an error in a guarded cell, in place of IPython's traceback."""
        if isinstance(error, EndOfCell):
            return
        plt.close("all")  # so that no half-drawn figure is shown
        # `error_rows` assumes that the student wrote the failing code, but a guarded cell is part of the lesson. So we keep
        # the error, give the line a neutral label, and choose another hint.
        details = error_rows(error)
        hint = message_text("hint.earlier-cell" if isinstance(error, NameError) else "hint.lesson-data")
        rows = {"row.line": details["row.your-line"], "row.raised": details["row.raised"], "row.hint": hint}
        print(laid_out(message_text("check.unfinished"), rows), file=sys.stderr)

    def _before_cell(info: Any) -> None:
        """Keep the text of the cell that is about to run."""
        HISTORY.running_cell = info.raw_cell

    def _after_cell(result: Any) -> None:
        """End the guard, record what the cell did, and clear an error that should not stop "Run all".

        `result` is IPython's `ExecutionResult`. An error is cleared in a guarded cell, in an answer cell, and where it is
        a `NotImplementedError`, which is what an unwritten answer raises.
        """
        shell: Any = get_ipython()
        was_guarded = HISTORY.usual_handler is not None
        if HISTORY.usual_handler:  # end the guard
            shell.custom_exceptions, shell.CustomTB = HISTORY.usual_handler
            HISTORY.usual_handler = None

        if NOTEBOOK.awaited:  # the cell had to wait for an exercise
            HISTORY.skipped_cells[HISTORY.running_cell] = None  # only the key counts
        else:
            HISTORY.skipped_cells.pop(HISTORY.running_cell, None)
        NOTEBOOK.awaited.clear()

        if result is None or isinstance(result.error_in_exec, KeyboardInterrupt):
            return
        is_answer_cell = False  # whether the student writes the answer to some exercise in this cell
        for exercise, rules in NOTEBOOK.exercises.items():
            track = _track_variable if rules.is_variable else _track_function
            if track(exercise, result):  # the call also records in `HISTORY` whether this answer is now outdated
                is_answer_cell = True
        is_placeholder = isinstance(result.error_in_exec, NotImplementedError)
        # The student has already been shown the error. Clearing it only keeps the editor from stopping the run.
        if was_guarded or is_answer_cell or is_placeholder:
            result.error_before_exec = result.error_in_exec = None

    def _track_function(exercise: str, result: Any) -> bool:
        """Record whether the cell that just ran made a new function for the exercise, or left the old one outdated.

        Return whether that cell is the exercise's answer cell: one that has, or used to have, its `def` or `class`.
        """
        function = NOTEBOOK.variables.get(exercise)
        cell_id = getattr(result.info, "cell_id", None)
        previous_function, defining_cell_id = HISTORY.definitions.get(exercise, (None, None))
        # The cell's text has a line that starts with `def NAME` or `class NAME`.
        has_def = re.search(rf"^(def|class)\s+{exercise}\b", result.info.raw_cell, re.MULTILINE) is not None
        if function is not previous_function:  # the cell made a new function, by a `def` or otherwise, as by an import
            # Only a cell with the `def` is the answer cell. Its id lets a later run notice that the `def` has been removed.
            HISTORY.definitions[exercise] = (function, cell_id if has_def else None)
            HISTORY.outdated.pop(exercise, None)
            return has_def
        had_def = cell_id is not None and cell_id == defining_cell_id  # an earlier run of this cell made the function
        if has_def or had_def:  # the answer cell ran, and yet made no new function. Keep its error, which may be None
            HISTORY.outdated[exercise] = result.error_before_exec or result.error_in_exec
            return True
        return False

    def _track_variable(exercise: str, result: Any) -> bool:
        """Record whether the cell that just ran set the exercise's variable, or left it outdated.

        This is for an exercise whose answer is a variable, as in `answer = 3`. Return True if the cell has that assignment,
        but an error stopped it before that was done. A cell without the assignment changes nothing.
        """
        source = result.info.raw_cell.lstrip("\n")  # IPython's line numbers do not count blank lines at the top
        # A line like `answer = 3` or `answer: int = 3`, but no comparison or call, such as `answer <= 3`.
        assignment = re.search(rf"^[ \t]*{exercise}\b[^\n=<>!(]*=(?!=)", source, re.MULTILINE)
        if not assignment:
            return False
        HISTORY.outdated.pop(exercise, None)
        error = result.error_before_exec or result.error_in_exec
        if not error:
            return False
        notebook_lines = (number for frame, number in traceback.walk_tb(error.__traceback__) if NOTEBOOK.owns_frame(frame))
        # The outermost frame is the cell itself. There is none if the cell never started, as after a syntax error.
        error_line = next(notebook_lines, 0)
        assignment_line = 1 + source.count("\n", 0, assignment.start())
        if error_line and error_line > _last_line_of_assignment(source, assignment_line):  # it was set before the error
            return False
        HISTORY.outdated[exercise] = error
        return True

    def _last_line_of_assignment(source: str, first_line: int) -> int:
        """Return the number of the line on which the assignment ends that starts on `first_line` of a cell."""
        shell: Any = get_ipython()
        for node in ast.walk(ast.parse(shell.transform_cell(source))):  # `transform_cell` turns magics into Python
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.lineno == first_line:
                return node.end_lineno or first_line
        return first_line

    # ----------------------------------------
    # Finds a slip, which is a small and common error such as a wrong axis, by undoing it in the student's source.
    #
    # The slip's hint is given only if the whole self-check then passes.

    from types import CodeType, FunctionType
    from typing import NamedTuple

    class Slip(NamedTuple):
        """A regular expression that finds a slip, with the replacement that undoes it."""

        hint: str  # a message's key. Its field `name` is the text that was replaced
        pattern: str
        replacement: str

    ARGUMENTS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"  # of a call, with brackets up to two deep
    TAKES_AN_AXIS = rf"\b(mean|std|var|sum|norm|delete|concatenate|append)\(({ARGUMENTS})\)"
    SLIPS = (
        # `axis=1` or `.sum(-1)` gets the axis 0, and then the other way round.
        Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()-?1(, keepdims=True)?(?=[,)])", r"\g<1>0"),
        Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()0(?=[,)])", r"\g<1>1"),
        # `sum(a)` becomes `sum(*[a], axis=0)`. The `*[...]` keeps that valid if there is no argument, as in `a.sum()`.
        Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=0)"),
        Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=1)"),
        Slip("hint.lstsq", rf"\blstsq\({ARGUMENTS}\)", r"\g<0>[0]"),  # the call gets `[0]` after it
        Slip("hint.entrywise", r"(?<!\*)\*(?!\*)", "@"),  # a `*` that is no part of `**`
        Slip("hint.power", r"\^", "**"),
        # The last two undo a column of shape (m, 1) where a vector is needed.
        Slip("hint.grew", r"(?<=\S), ?1\)\)", "))"),  # `np.ones((m, 1))` becomes `np.ones((m))`
        Slip("hint.grew", r"\.reshape\(-1, ?1\)|\[:, ?(None|np\.newaxis)\]", ""),  # `.reshape(-1, 1)` or `[:, None]`
    )

    def proven_slip(failure: Failure, exercise: str, check_again: Callable[[], Failure | None]) -> Rows:
        """Return two rows for the failure's report if a slip explains it: the student's line, and a hint. Otherwise {}.

        Each possible slip is undone in turn, and `check_again` then runs the self-check. That returns None for a pass.
        """
        sources = _sources_involved(exercise, failure)
        for slip in (*SLIPS, *_forgotten_self_slips("".join(sources.values()))):
            for function, source in sources.items():
                for match, edited_source in _edits(slip, source):
                    with _running_as(function, edited_source) as is_replaced:
                        if not is_replaced:
                            continue
                        new_failure = check_again()
                    if new_failure is None:  # the edit makes the self-check pass, which proves the slip
                        line_number = function.__code__.co_firstlineno + source.count("\n", 0, match.start())
                        hint = message_text(slip.hint, name=match[0])
                        return {"row.your-line": quoted_line(function.__code__, line_number), "row.hint": hint}
                    if new_failure.is_endless:  # give up, because each further try could take as long
                        # `check_again` has recorded that the answer runs out of time, but it was our edit that did.
                        del NOTEBOOK.timed_out[exercise]
                        return {}
        return {}

    def _forgotten_self_slips(source: str) -> list[Slip]:
        """Return a slip for each attribute in the source. For `self.b`, it finds a `b` with no dot before it."""
        attributes = sorted(set(re.findall(r"\bself\.(\w+)", source)))
        return [Slip("hint.self", rf"(?<![\w.]){name}\b", f"self.{name}") for name in attributes]

    def _sources_involved(exercise: str, failure: Failure) -> dict[FunctionType, str]:
        """Return the source of the answer, or of each of its methods, and of each helper that the failing call ran.

        Only functions that are written in the notebook count, and another exercise's function is no helper.
        """
        answer = NOTEBOOK.variables[exercise]  # `variables` has the notebook's globals
        functions = list(vars(answer).values()) if isinstance(answer, type) else [answer]
        helper_names = [name for name in sorted(failure.called) if name not in NOTEBOOK.exercises]
        functions += map(NOTEBOOK.variables.get, helper_names)
        sources = {}
        for function in functions:
            if isinstance(function, FunctionType) and NOTEBOOK.owns_function(function):
                with contextlib.suppress(OSError):  # it was not typed in a cell
                    sources[function] = textwrap.dedent(inspect.getsource(function))
        return sources

    def _edits(slip: Slip, source: str) -> Iterator[tuple[re.Match[str], str]]:
        """Yield each way to undo the slip, as the first match that is changed and the whole edited source.

        First each match is changed alone. Then, for a slip that was made more than once, each match is changed together
        with all that follow it. With three matches a, b and c, the edits change a, then b, then c, then b+c, then a+b+c.
        """
        found = list(re.finditer(slip.pattern, source))
        for match in found:
            yield match, source[: match.start()] + match.expand(slip.replacement) + source[match.end() :]
        # The hint quotes the first changed match. Trying b+c before a+b+c avoids blaming a when only b and c are wrong.
        for match in reversed(found[:-1]):
            edited_rest = re.sub(slip.pattern, slip.replacement, source[match.start() :])
            yield match, source[: match.start()] + edited_rest

    @contextlib.contextmanager
    def _running_as(function: FunctionType, source: str) -> Iterator[bool]:
        """Make the function run this other source for the length of the block, and yield whether that was possible.

        It is not possible if the source does not compile (`SyntaxError`), defines no function of this name
        (`StopIteration`), or needs other enclosing variables than the function has (`ValueError`).
        """
        original_code = function.__code__
        with contextlib.suppress(SyntaxError, ValueError, StopIteration), warnings.catch_warnings(action="ignore"):
            # The code of a function is one of the constants of the module that defines it.
            constants = compile(source, "<edited>", "exec").co_consts
            codes = (constant for constant in constants if isinstance(constant, CodeType))
            function.__code__ = next(code for code in codes if code.co_name == original_code.co_name)
        try:
            yield function.__code__ is not original_code  # False if an error above prevented the assignment
        finally:
            function.__code__ = original_code

    # ----------------------------------------
    # Runs an exercise's self-check: aloud in its own cell, and again in silence wherever its verdict is needed.
    #
    # A self-check is a function that tries the student's answer on some examples, and an example raises `Failure` if the
    # answer gets it wrong. A failure explains itself in rows: a dict from the key of a label, such as `row.hint`, to its
    # text. An empty text hides its row. An outcome is a short text that sums up what the answer gave on one example.

    import functools
    import io
    from collections.abc import Callable

    def selfcheck(exercise: str) -> Callable[..., None]:
        """Return the decorator for the function that holds an exercise's examples, as in `@selfcheck("gram")`.

        The decorator keeps that function as the exercise's self-check, runs it at once, and prints the verdict. An exercise
        whose answer is a variable has no examples, so its cell is just `selfcheck("rank")()`.
        """

        def run(examples: Examples = lambda: None) -> None:
            NOTEBOOK.checks[exercise] = [examples]
            if _passes_aloud(exercise, examples):
                # Of a variable, only the form was checked, so its message must not say that it is right.
                key = "check.only-form" if NOTEBOOK.rules_of(exercise).is_variable else "check.passed"
                print(message_text(key, name=exercise))

        return run

    def as_example(kind: Callable[..., None]) -> Callable[..., None]:
        """Wrap a kind of example, such as `selfcheck_equal`, so that it works both inside and outside a self-check.

        1. Inside a running self-check, the example is simply tried.
        2. Called by itself in a cell, it is added to the checks of the student's function, and is run at once. If it then
           fails, it prints why, and skips the rest of the cell.
        """

        @functools.wraps(kind)
        def example(function: Answer, *args: Any, **options: Any) -> None:
            if NOTEBOOK.current_exercise:  # case 1: a self-check is running
                _try_example(functools.partial(kind, function, *args, **options))
                return
            exercise = function.__name__  # case 2

            def check() -> None:
                # `NOTEBOOK.current_exercise` is set while a check runs, so this call of `example` takes case 1.
                # The answer is looked up by name, since the student may redefine it before the check is run again.
                example(NOTEBOOK.variables[exercise], *args, **options)

            NOTEBOOK.checks.setdefault(exercise, []).append(check)
            if not _passes_aloud(exercise, check):
                guard_cell()  # so that the exception shows no traceback
                raise EndOfCell

        return example

    def why_not_passing(exercise: str) -> str:
        """Run the exercise's self-check in silence, and return why it fails, or "" if it passes.

        The reason is worded to follow the exercise's name, as in "gram is not written yet". A function that has run out
        of time is not run again until the student defines it anew.
        """
        if exercise not in NOTEBOOK.checks:
            return message_text("state.unchecked")
        present_answer = NOTEBOOK.variables.get(exercise)
        if exercise in NOTEBOOK.timed_out and NOTEBOOK.timed_out[exercise] is present_answer:
            return message_text("state.endless")
        failure = _silent_failure(exercise)
        return failure.reason if failure else ""

    def survey(exercise: str) -> list[str]:
        """Try the answer on every example, without stopping at a wrong result, and return the outcome of each.

        The list is empty if they cannot all be tried, as when the answer is not written or runs out of time.
        """
        NOTEBOOK.survey_outcomes = []  # while this is a list, `_try_example` adds to it, and lets a wrong result pass
        try:
            return [] if _silent_failure(exercise) else NOTEBOOK.survey_outcomes
        finally:
            NOTEBOOK.survey_outcomes = None

    def _try_example(example: Examples) -> None:
        """Run one example, and add it to the count of those that passed. Raise `Failure` if the answer gets it wrong.

        During a `survey`, also record the example's outcome. A wrong result then raises nothing, and counts as passed.
        """
        outcome = RIGHT
        try:
            example()
        except Failure as failure:
            is_only_recorded = NOTEBOOK.survey_outcomes is not None and _is_about_the_result(failure)
            if not is_only_recorded:
                raise
            outcome = failure.outcome
        NOTEBOOK.examples_passed += 1
        if NOTEBOOK.survey_outcomes is not None:  # a survey is running
            NOTEBOOK.survey_outcomes.append(outcome)

    def _is_about_the_result(failure: Failure) -> bool:
        """Tell whether the failure comes from a call that ended in time, with a result or an exception to go by.

        A failure with another ground, such as a missing answer, has an empty `outcome`.
        """
        return bool(failure.outcome) and not failure.is_endless

    def _passes_aloud(exercise: str, check: Examples) -> bool:
        """Run the check, and tell whether the answer passes. If it does not, print why on stderr."""
        failure = _failure(exercise, check)
        if not failure:
            return True
        if advice := _advice_on_earlier_exercise(exercise, failure):
            failure.rows |= {"row.hint": "", "row.first": advice}  # in place of the hint: what to put right first
        elif _is_about_the_result(failure):
            _add_cause(exercise, failure)
        sys.stdout.flush()  # the student's own prints come first
        print(laid_out(message_text("check.not-passed", name=exercise), failure.rows), file=sys.stderr)
        return False

    def _advice_on_earlier_exercise(exercise: str, failure: Failure) -> str:
        """If the answer called an earlier exercise that fails too, return the advice to start with that. Otherwise ""."""
        for earlier in NOTEBOOK.exercises_before(exercise):
            if earlier in failure.called and (reason := why_not_passing(earlier)):
                return message_text("hint.earlier-first", name=earlier, state=reason)
        return ""

    def _add_cause(exercise: str, failure: Failure) -> None:
        """Add the cause of the failure to its rows, if one can be found.

        It takes the place of the general hint, and of the author's note on the example.
        """
        # The cause may be a known mistake that does the same as the answer on every example.
        mistakes = NOTEBOOK.rules_of(exercise).mistakes
        if mistakes and CAUSE not in failure.rows:  # `CAUSE` labels the row that names the mistake
            description = known_mistake(mistakes, survey(exercise))
            if description:
                failure.rows |= {"row.hint": "", "row.note": "", CAUSE: description}
                return
        # Or the cause may be a slip, such as a wrong axis. A slip is proven if correcting it makes every example pass.
        slip_rows = proven_slip(failure, exercise, check_again=functools.partial(_silent_failure, exercise))
        if slip_rows:  # the line with the slip, and a hint
            failed_on_another_line = slip_rows["row.your-line"] != failure.rows["row.your-line"]
            if failed_on_another_line:  # the slip's line is shown instead, and that line did not raise the exception
                failure.rows.pop("row.raised", None)
            failure.rows |= slip_rows | {"row.note": ""}

    def _silent_failure(exercise: str) -> Failure | None:
        """Run all checks of the exercise without showing what they print. Return the first failure, or None."""
        with contextlib.redirect_stdout(io.StringIO()):
            for check in NOTEBOOK.checks.get(exercise, ()):
                if failure := _failure(exercise, check):
                    return failure
        return None

    def _failure(exercise: str, check: Examples) -> Failure | None:
        """Run one check on the exercise's answer as it is now. Return why it fails, or None if it passes."""
        rules = NOTEBOOK.rules_of(exercise)
        function = NOTEBOOK.variables.get(exercise)
        # If the last run of the exercise's cell defined no answer, an answer left from an earlier run must not pass.
        if outdated := outdated_failure(exercise):
            return outdated
        if rules.is_variable:
            return _variable_failure(exercise, rules)
        if not callable(function):  # there is no answer, unless it was written under a slightly different name
            return misnamed_failure(exercise) or failure_with_hint("hint.undefined", "state.undefined", name=exercise)

        NOTEBOOK.current_exercise = exercise
        NOTEBOOK.examples_passed = 0
        NOTEBOOK.timed_out.pop(exercise, None)
        try:
            refuse_barred_source(rules)  # raises `Failure` if the current exercise's answer uses a barred function
            with no_plots():
                check()
        except Failure as failure:
            if failure.is_endless:  # it ran out of time, and `why_not_passing` must not wait for it again
                NOTEBOOK.timed_out[exercise] = function
            return failure
        except Exception as error:  # a result so unusual that comparing it fails
            return Failure({"row.problem": message_text("problem.unreadable", error=repr(error))})
        finally:
            NOTEBOOK.current_exercise = ""
        return None

    def _variable_failure(name: str, rules: ExerciseRules) -> Failure | None:
        """Return a failure unless the variable holds one number or one of the options. It need not be the right one."""
        if name not in NOTEBOOK.variables:
            return failure_with_hint("hint.unset", "state.unwritten", name=name)
        value = NOTEBOOK.variables[name]
        understood_as = option_in(value, rules.options) if rules.options else number_in(value)
        if understood_as is not None:
            return None
        problem = message_text("problem.value", name=name, value=shown(value))
        return Failure({"row.problem": problem, "row.hint": wanted_form(rules)})

    # ----------------------------------------
    # The list at the end of a notebook: what passes, and what is still to do.
    #
    # Each line of it is a status, which is the key of a word such as "done", and a text.

    import json
    import os
    from pathlib import Path

    DONE = "progress.done"
    TO_DO = "progress.to-do"
    UNKNOWN = "progress.unknown"

    def show_progress() -> None:
        """Print a line for each exercise and each written question, and then how many of them are done."""
        path = _saved_file()
        texts = _saved_texts(path)
        lines = [_exercise_line(number, exercise) for number, exercise in enumerate(NOTEBOOK.exercises, 1)]
        lines += [_question_line(title, texts.get(cell_id)) for cell_id, title in NOTEBOOK.questions.items()]
        width = 2 + max(len(message_text(status)) for status in (DONE, TO_DO, UNKNOWN))
        for status, text in lines:
            print(message_text(status).ljust(width) + text)
        done = sum(status == DONE for status, _ in lines)
        print()
        print(message_text("progress.total", done=done, all=len(lines)))
        if texts and NOTEBOOK.questions:  # written answers were read from the file, so remind the student to save it
            print(message_text("progress.saved", file=path.name))

    def _exercise_line(number: int, exercise: str) -> tuple[str, str]:
        """Run the exercise's self-check in silence, and return its status and a text that says how it went."""
        reason = why_not_passing(exercise)
        text = message_text("progress.exercise", number=number, name=exercise, state=reason or message_text("state.passes"))
        return (TO_DO if reason else DONE), text

    def _question_line(title: str, answer: str | None) -> tuple[str, str]:
        """Return the status and the text for a written question. `answer` is None if its cell could not be read."""
        if answer is None:
            return UNKNOWN, message_text("progress.unseen", title=title)
        own_words = answer.replace(message_text("placeholder.answer"), "").strip()  # without the blank cell's own text
        if not own_words:
            return TO_DO, message_text("progress.unanswered", title=title)
        return DONE, message_text("progress.answered", title=title)

    def _saved_file() -> Path:
        """Return the path of the notebook's file: the one that VS Code or JupyterLab names, or else the hand-out's name.

        A kernel cannot see text cells, so written answers are read from that file. VS Code names it in one of the
        notebook's global variables, and JupyterLab in the environment.
        """
        named_by_editor = NOTEBOOK.variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
        path = Path(named_by_editor or NOTEBOOK.file_name)
        # A kernel starts in its notebook's folder, so a relative path needs only the file's name.
        return path if path.is_absolute() else Path(path.name)

    def _saved_texts(path: Path) -> dict[str, str]:
        """Return the text of each saved cell by its id. The result is empty if the file cannot be read, as in Colab.

        A cell's id is nbgrader's if it has one, and otherwise Jupyter's. Cells that share an id after a split are joined.
        """
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except (OSError, ValueError, KeyError):
            return {}
        texts: dict[str, str] = {}
        for cell in cells:
            nbgrader_metadata = cell.get("metadata", {}).get("nbgrader", {})
            cell_id = nbgrader_metadata.get("grade_id") or cell.get("id")
            texts[cell_id] = texts.get(cell_id, "") + "".join(cell.get("source", ""))
        return texts

    # ----------------------------------------
    # Lets a cell of the lesson wait for the exercises that it uses, so that it does not run on an unfinished answer.

    def exercises_pass(*exercises: str) -> bool:
        """Tell whether these exercises all pass their self-checks. Print a line for each that does not, once per cell.

        If they all pass, this also runs any cells that were skipped earlier while they waited for an exercise. The present
        cell may need the variables that those cells set.
        """
        guard_cell()  # from here on, an error in this cell is shown in a few lines, and does not stop "Run all"
        reasons = {exercise: why_not_passing(exercise) for exercise in exercises}  # "" for one that passes
        for exercise, reason in reasons.items():
            if reason and exercise not in NOTEBOOK.awaited:  # this cell has not yet printed a line for the exercise
                NOTEBOOK.awaited.add(exercise)
                number = len(NOTEBOOK.exercises_before(exercise)) + 1
                print(message_text("check.waiting", number=number, name=exercise, state=reason))
        all_pass = not any(reasons.values())
        is_inside_run_skipped_cells = not HISTORY.running_cell  # that function empties `running_cell` while it works
        if all_pass and not is_inside_run_skipped_cells:  # the second test prevents an endless recursion
            run_skipped_cells()
        return all_pass

    def wait_for(*exercises: str) -> None:
        """Skip the rest of the cell unless these exercises all pass their self-checks."""
        if not exercises_pass(*exercises):
            raise EndOfCell  # it ends the cell quietly. `exercises_pass` has already printed the reason

    # ----------------------------------------
    # What the set-up cell runs: it gives the notebook the functions that its other cells use.

    def install(variables: dict[str, Any], kinds: list[Callable[..., None]], lesson: dict[str, Any]) -> None:
        """Add the self-checks' functions to `variables`, the notebook's globals, and hook into the run of each cell.

        `kinds` are the functions that each check one kind of example, such as `selfcheck_equal`. `lesson` has the facts
        that `olsgrade release` wrote about the lesson. They are copied into `NOTEBOOK`, which all the self-checks share.
        """
        NOTEBOOK.variables = variables
        NOTEBOOK.file_name = lesson["file_name"]
        NOTEBOOK.exercises = {name: ExerciseRules(**rules) for name, rules in lesson["exercises"].items()}
        NOTEBOOK.questions = lesson["questions"]
        NOTEBOOK.words = lesson["words"]
        # Each run of the set-up cell makes a new `NOTEBOOK`. The checks survive that by being among the notebook's globals.
        NOTEBOOK.checks = variables.setdefault("_selfchecks", {})
        # `as_example` lets a kind of example be called by itself in a cell, as well as inside a self-check.
        for function in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, kinds)):
            variables[function.__name__] = function
        variables["_survey"] = survey  # with this, `olsgrade release` finds what each known mistake gives
        follow_cells()
        print(message_text("check.set-up"))

    # ----------------------------------------
    # The kinds of example that are about least squares. A lesson whose self-checks call one gets this file's code.
    #
    # Each calls the student's `function` with the arguments that follow it, and raises `Failure` if the function gets the
    # example wrong. `hint` describes the example. A failure explains itself in rows: a dict from the key of a label, such as
    # `row.hint`, to its text. An empty text hides its row. `CAUSE` is the label of the row that names the mistake.

    from numpy.typing import ArrayLike, NDArray

    AS_GOOD_AS_INFINITE = 1e14  # rounding may leave a singular matrix with a condition number as low as this
    NULL_TOLERANCE = 1e-9  # for Xv relative to X, and for the length of v

    def selfcheck_singular(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
        """Require that the result is inf, or a number from 1e14 up, as the condition number of a singular matrix is."""
        call = ExampleCall(function, [matrix], hint)
        expected = message_text("expected.infinite")
        require_numbers(call, shape=(), is_right=lambda number: number.real >= AS_GOOD_AS_INFINITE, expected=expected)

    def selfcheck_null(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
        """Require that the result is a vector v of length 1 that the matrix X sends to zero.

        If a vector of the right shape fails, the failure also shows Xv and the length of v.
        """
        call = ExampleCall(function, [matrix], hint)
        X = np.asarray(matrix)
        wanted_shape = (X.shape[1],)

        def is_null(v: NDArray[Any]) -> bool:
            return bool(abs(X @ v).max() < NULL_TOLERANCE * abs(X).max() * np.linalg.norm(v))

        def is_right(v: NDArray[Any]) -> object:
            return is_null(v) and abs(np.linalg.norm(v) - 1) < NULL_TOLERANCE

        try:
            require_numbers(call, wanted_shape, is_right, message_text("expected.null-vector"))
        except Failure as failure:
            v = numbers_in(call.result)
            if v is not None and v.shape == wanted_shape:
                # The self-check recognises a known mistake by `outcome`, a short summary of the wrong result. The summary
                # must ignore signs, since one library may give v where another gives -v.
                failure.outcome = outcome_of(abs(v))
                length = f"{np.linalg.norm(v):.11g}"
                failure.rows["row.problem"] = message_text("expected.not-null", product=shown(X @ v), length=length)
                if is_null(v):  # so only its length is wrong
                    failure.rows["row.hint"] = message_text("expected.length-1")
            raise

    def selfcheck_stable(
        function: Answer, matrix: ArrayLike, target: ArrayLike, expected: ArrayLike, tolerance: float, hint: str = ""
    ) -> None:
        """Require that a fit matches `expected`, on columns so close that the normal equations lose too many digits.

        The failure blames the normal equations if the function passed XᵀX to a library, and got an earlier example right.
        A function that has got no example right may well have some other mistake.
        """
        # `may_raise` keeps an exception in `call.raised`, so that the `except` below handles a crash like a wrong result.
        call = ExampleCall(function, [matrix, target], hint, may_raise=True)
        try:
            if call.raised:
                raise call.failure(error_rows(call.raised))
            require_match(call, expected, tolerance)
        except Failure as failure:
            gram = np.transpose(matrix) @ np.asarray(matrix)
            passed_to_libraries = call.watch.library_arguments
            arrays = (value for value in passed_to_libraries if isinstance(value, np.ndarray) and value.dtype == float)
            uses_gram = any(array.shape == gram.shape and np.allclose(array, gram, atol=0) for array in arrays)
            if uses_gram and NOTEBOOK.examples_passed:
                failure.rows["row.hint"] = message_text("hint.normal-equations")
            raise

    def selfcheck_refuses(function: Answer, *args: Any, hint: str = "") -> None:
        """Require that the call raises `np.linalg.LinAlgError`."""
        call = ExampleCall(function, args, hint, may_raise=True)
        error = call.raised
        if isinstance(error, np.linalg.LinAlgError):
            return
        if error and is_deliberate(error):  # the student's own `raise`, but of another exception
            # Hide the hint that `error_rows` gives, and say instead which exception the task asks for.
            cause = {"row.hint": "", CAUSE: message_text("form.other-exception", kind="LinAlgError")}
            raise call.failure(error_rows(error) | cause)
        expected_row = {"row.expected": message_text("expected.refusal")}
        if error:  # one that the student did not mean to raise
            raise call.failure(error_rows(error) | expected_row)
        rows = {"row.returned": shown(call.result)} | expected_row
        if numbers_in(call.result) is None:  # it returns None or a message, in place of raising
            rows[CAUSE] = message_text("form.no-exception", kind="LinAlgError")
        raise call.failure(rows)

    def selfcheck_one_of(function: Answer, matrix: ArrayLike, choices: list[set[int]], hint: str = "") -> None:
        """Require that the result holds the indices of one of the `choices`, once each and in any order."""
        sorted_choices = list(map(sorted, choices))

        def is_a_choice(indices: NDArray[Any]) -> bool:
            # Booleans are refused, because [False, True] would equal [0, 1].
            return indices.dtype != bool and np.sort(indices).tolist() in sorted_choices

        expected = str(sorted_choices[0])  # it grows into "[0, 1] or [0, 2]"
        for choice in sorted_choices[1:]:
            expected = message_text("expected.or", one=expected, other=choice)
        call = ExampleCall(function, [matrix], hint)
        require_numbers(call, shape=None, is_right=is_a_choice, expected=expected)  # None allows a vector of any length

    install(names, [selfcheck_equal, selfcheck_label, selfcheck_bars, selfcheck_singular, selfcheck_null, selfcheck_stable, selfcheck_refuses, selfcheck_one_of], lesson)

type(_self_checks)(_self_checks.__code__, {"__builtins__": __builtins__})(globals())
# Version 5ab03bca
# endregion The self-checks
