# region The self-checks
# Deze code voert de zelftests uit. Je hoeft de code niet te lezen, en ze telt niet mee voor je score.
def _self_checks(names):
    lesson = {
     "file_name": "remedies.ipynb",
     "questions": {
      "written_twins": "Vraag A: delen of kiezen?",
      "written_choice": "Vraag B: welke remedie zou jij gebruiken?"
     },
     "exercises": {
      "ridge": {
       "barred": [
        "sklearn"
       ],
       "mistakes": [
        [
         "λ wordt bij elk element van XᵀX opgeteld. Die hoort alleen op de diagonaal.",
         "2~1.4997166e+00; 2~1.2434454e+00; wrong; ok; 2~1.1914707e+00; ok"
        ],
        [
         "De eerste coëfficiënt wordt niet bestraft. Dat is een gangbare conventie, maar hier worden ze allemaal bestraft.",
         "2~1.5824793e+00; 2~2.5228790e+00; 3~1.6026218e+00; ~5.0368115e-01; 2~1.3970325e+00; ok"
        ],
        [
         "λI wordt afgetrokken. Welk teken tilt de eigenwaarden weg van nul?",
         "2~1.7027455e+00; 2~1.9895126e+00; 3~1.1276055e+00; ~5.4747951e-01; 2~1.7991412e+00; ok"
        ],
        [
         "λI wordt pas na het inverteren opgeteld. Het is de som die je moet inverteren.",
         "2~1.2313845e+01; 2~8.6152340e+01; refuses; ~2.5687739e+01; 2~1.6557423e+00; ok"
        ],
        [
         "Dit is de fit zonder penalty. Waar gebruik je lam?",
         "2~1.6557423e+00; 2~2.4276350e+00; 3~1.1163294e+00; ~5.0368115e-01; 2~1.6557423e+00; ok"
        ],
        [
         "De penalty is λ keer de diagonaal van XᵀX. Dat moet λ keer de eenheidsmatrix zijn.",
         "2~1.1625303e+00; 2~8.7738611e-01; refuses; ~1.6789372e-01; 2~1.6557423e+00; ok"
        ],
        [
         "De data worden eerst gecentreerd, alsof er een vrij intercept is. Gebruik X en y zoals ze zijn.",
         "2~1.0271721e+00; 2~4.3250273e-01; 3~1.4497784e+00; ~2.2894598e-01; 2~6.3417401e-01; ok"
        ],
        [
         "Er wordt een extra kolom met enen toegevoegd. Een eventuele interceptkolom zit al in X.",
         "3~1.9727207e+00; 3~2.1218761e+00; 4~1.1030987e+00; 2~6.3158931e-01; 3~7.0183202e-01; ok"
        ],
        [
         "Er wordt een extra intercept toegevoegd, en dat wordt niet bestraft. Gebruik X ongewijzigd, en bestraf elke coëfficiënt.",
         "3~2.0673346e+00; 3~2.5887041e+00; 4~8.7503506e-01; 2~1.2000000e+00; 3~7.0183202e-01; ok"
        ],
        [
         "De kolommen worden eerst gestandaardiseerd, en dat verandert het probleem. Gebruik X en y zoals ze zijn.",
         "2~9.1181721e-01; wrong; 3:not finite; ~2.8618247e-01; 2~1.0871990e-06; ok"
        ],
        [
         "De kleinstekwadratenfit wordt gedeeld door 1 + λ. Dat is alleen ridge als de kolommen orthonormaal zijn.",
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
         "Elke update in een ronde gebruikt de waarden van voor die ronde. Elke update moet de nieuwste waarden zien.",
         "ok; 2~3.9559854e+00; 3~-2.4115354e-01; 2~1.2789724e+00; 3~-3.8470907e-01; 2~4.4072376e-01; 2~1.7070630e+00; ok"
        ],
        [
         "De update wordt niet gedeeld door ‖xⱼ‖². De kolommen zijn niet genormaliseerd.",
         "~-1.2019664e+01; 2~-1.8138703e+01; 3~-4.5862977e+02; 2~1.4785399e+02; 3#3.3183863e+03; 2#-1.8245207e+48; 2~2.0605666e-11; ok"
        ],
        [
         "λ gaat er pas af na het delen door ‖xⱼ‖². Pas eerst de drempel toe, en deel daarna.",
         "#0.0000000e+00; 2~2.0986715e+00; 3~8.4895715e-01; 2~1.5779696e+00; 3#0.0000000e+00; 2~5.7236494e-01; 2~1.6558355e+00; ok"
        ],
        [
         "Coëfficiënten die de drempel halen, worden niet verkleind. Soft thresholding schuift ook die naar nul toe.",
         "~-5.0368115e-01; 2~2.9261021e+00; 3~8.4515448e-01; 2~1.7052965e+00; 3~-5.7236494e-01; 2~3.0256905e-01; 2~1.6558355e+00; ok"
        ],
        [
         "De eigen bijdrage van kolom j wordt in het residu nog afgetrokken. Laat die weg bij de update van b[j].",
         "ok; ok; 3~3.1812206e-01; 2~1.2767489e+00; 3~-1.3910464e-01; 2~4.4216304e-01; 2~1.9137062e+00; ok"
        ],
        [
         "Geen enkele coëfficiënt kan negatief worden. De drempel heeft twee kanten.",
         "#0.0000000e+00; ok; 3~1.7234284e+00; ok; 3#0.0000000e+00; 2~1.0302569e+00; 2~1.8732424e+00; ok"
        ],
        [
         "De eerste coëfficiënt wordt niet bestraft. Dat is een gangbare conventie, maar hier worden ze allemaal bestraft.",
         "~-5.0368115e-01; 2~2.8714452e+00; 3~8.8617571e-01; 2~1.8720840e+00; 3~-5.7236494e-01; 2~4.4292919e-01; 2~1.6006410e+00; ok"
        ],
        [
         "De kolommen worden eerst naar lengte 1 geschaald, en dat verandert het probleem. Gebruik ze zoals ze zijn.",
         "~-1.9460408e+00; 2~4.8320056e+00; 3~3.2256393e+00; 2~3.1026187e+00; 3#0.0000000e+00; 2~1.3674413e+00; 2~5.8352674e-06; ok"
        ],
        [
         "De update wordt niet gedeeld door ‖xⱼ‖², en de eerste coëfficiënt wordt niet bestraft. Hier moet het allebei wel.",
         "#-1.2592029e+01; 2~-2.1119039e+01; 3~-4.8949181e+02; 2~1.1135923e+02; 3#1.3353185e+05; 2#-2.0456747e+48; 2~2.0605666e-11; ok"
        ],
        [
         "Een coëfficiënt die binnen de drempel valt, houdt zijn oude waarde. Die moet 0 worden.",
         "ok; ok; ok; 2~1.8513373e+00; ok; ok; ok; ok"
        ],
        [
         "Dit verkleint de kleinstekwadratenfit één keer. Coordinate descent werkt één coëfficiënt per keer bij, ronde na ronde.",
         "#0.0000000e+00; 2~1.1447299e+00; 3~1.1043056e-01; 2~4.1452579e-01; 3#0.0000000e+00; 2~4.4074431e-01; 2~1.6557423e+00; ok"
        ]
       ]
      },
      "select_columns": {
       "mistakes": [
        [
         "Dit neemt de eerste kolommen, evenveel als de rang. De afhankelijke kolommen staan niet noodzakelijk achteraan.",
         "2#1.4210804e+00; ok; 2#1.4210804e+00; 2#1.4210804e+00; ok; ok; ok; #0.0000000e+00"
        ],
        [
         "Elke kolom wordt behouden. Welke voegen niets toe aan de kolommen ervoor?",
         "3#4.6958062e+00; 3#4.6958062e+00; 4#1.0141058e+01; 3#4.6958062e+00; ok; ok; 3#4.6958062e+00; 2#1.4210804e+00"
        ],
        [
         "Alleen kolommen die evenwijdig zijn met een andere, worden weggelaten. Een kolom kan ook een combinatie van meerdere andere zijn.",
         "ok; 3#4.6958062e+00; ok; ok; ok; ok; 3#4.6958062e+00; ok"
        ],
        [
         "Kolom 0 wordt zonder controle behouden. En als die alleen uit nullen bestaat?",
         "ok; ok; #0.0000000e+00; ok; ok; ok; ok; #0.0000000e+00"
        ],
        [
         "Het zoeken stopt bij de eerste afhankelijke kolom. Latere kolommen kunnen nog onafhankelijk zijn.",
         "#0.0000000e+00; ok; 0#0.0000000e+00; #0.0000000e+00; ok; ok; ok; 0#0.0000000e+00"
        ],
        [
         "Dit leest de diagonaal van een driehoeksfactor af. Zonder pivotering geeft die een verkeerd beeld na een vroege afhankelijke kolom.",
         "ok; ok; 0#0.0000000e+00; #0.0000000e+00; ok; ok; ok; ok"
        ],
        [
         "De indices beginnen bij 1. In Python beginnen ze bij 0.",
         "2#5.4079711e+00; ok; 2#7.9737814e+00; 2#5.4079711e+00; #1.1447299e+00; 2#3.9868907e+00; ok; #2.2894598e+00"
        ],
        [
         "Dit zijn de kolommen zelf. Gevraagd zijn hun indices.",
         "4x2#2.9959951e+01; 4x2~3.7913881e+07; 2x2#2.9598140e+00; 3x2#2.9598140e+00; 2#2.5658103e+00; 3x2~1.0081151e-05; 3x2#2.9598140e+00; 2#3.9868907e+00"
        ],
        [
         "Dit is een True of False voor elke kolom. Gevraagd zijn de indices van de kolommen met True.",
         "3#2.7820928e+00; 3#2.5658103e+00; 4#3.2361645e+00; 3#2.7820928e+00; #1.1447299e+00; 2#2.5658103e+00; 3#2.5658103e+00; 2#1.4210804e+00"
        ],
        [
         "Alle kolommen die van de andere afhangen, worden tegelijk weggelaten. Van twee gelijke kolommen moet er één blijven.",
         "#2.2894598e+00; 0#0.0000000e+00; #3.4341897e+00; #2.2894598e+00; ok; ok; 0#0.0000000e+00; ok"
        ],
        [
         "Dit zijn de kolommen die weg moeten. Gevraagd zijn de kolommen die blijven.",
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
         "Het intercept is het gemiddelde van y, wat past bij de gecentreerde X. De voorspellingen gebruiken X zoals die is meegegeven.",
         "2~4.0676705e+00; 4~2.6322000e+00; 4~3.0992848e+00; 5~5.8279378e+00; 3~1.4365659e+00; ok"
        ],
        [
         "De componenten komen uit de ongewijzigde X. Centreer eerst de kolommen.",
         "2~2.5616108e+00; 4~2.3974285e+00; 4~2.6101266e+00; 5~2.7940687e+00; 3~-1.8706145e-01; ok"
        ],
        [
         "Dit zijn de k componenten met de kleinste variantie. In welke volgorde staan ze in jouw ontbinding?",
         "ok; 4~2.5482469e+00; 4~2.5401053e+00; wrong; ok; ok"
        ],
        [
         "Alle componenten worden gebruikt, wat k ook is. Dat is weer ordinary least squares.",
         "ok; 4~2.2983008e+00; 4~2.2983008e+00; ok; ok; ok"
        ],
        [
         "Dit is een regressie op de eerste k kolommen. Een component is een combinatie van alle kolommen.",
         "ok; 4~2.2844917e+00; 4~2.2495643e+00; 5~2.3815899e+00; ok; ok"
        ],
        [
         "De projecties van y worden niet door de singuliere waarden gedeeld. De scores hebben niet lengte 1.",
         "2~-2.3276477e+00; 4~7.2839153e-01; 4~6.9767256e-01; 5~-6.7643571e-01; 3~4.5559865e-06; ok"
        ],
        [
         "De gemiddelden van X staan met het verkeerde teken in het intercept. De fit moet door het punt van de gemiddelden gaan.",
         "2~6.5206631e+00; 4~2.9877987e+00; 4~3.9301098e+00; 5~9.6437041e+00; 3~1.4365680e+00; ok"
        ],
        [
         "De kolommen worden niet alleen gecentreerd maar ook geschaald, en dat geeft andere componenten. Je moet ze alleen centreren.",
         "ok; 4~2.6072858e+00; 4~2.5741436e+00; wrong; ok; ok"
        ],
        [
         "Dit zijn de n hellingen, zonder het intercept. Dat komt vooraan, en zorgt ervoor dat de fit door de gemiddelden gaat.",
         "~8.1766420e-01; 3~9.1836374e-02; 3~5.0177567e-01; 4~2.4205388e+00; 2~1.2763505e+00; ok"
        ],
        [
         "X wordt niet gecentreerd, en er is geen intercept. Centreer de kolommen, en zet het intercept vooraan.",
         "~9.4928820e-01; 3~6.7634010e-01; 3~1.4352042e+00; 4~1.8165004e+00; 2~1.6557423e+00; ok"
        ],
        [
         "Dit zijn de coëfficiënten van de k componenten. Reken ze terug naar één coëfficiënt per kolom van X.",
         "2~4.0676705e+00; 2~2.4107848e+00; 3~1.9336833e+00; wrong; 3~-7.3631893e-01; ok"
        ],
        [
         "Het intercept staat achteraan. Het moet b[0] zijn.",
         "2~1.5620397e+00; 4~3.5211839e+00; 4~3.1776043e+00; 5~1.1099150e+00; 3~1.2763513e+00; ok"
        ],
        [
         "Dit zijn de voorspellingen, één per rij. Gevraagd zijn de coëfficiënten.",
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
         "Alle singuliere waarden worden geïnverteerd, ook de waarden die alleen afrondingsruis zijn. Die moeten als nul tellen.",
         "ok; wrong; ok; ok; ?; 2~1.382e+10; ok"
        ],
        [
         "De afkapgrens is 1e-10 zelf. Dat moet 1e-10 keer de grootste singuliere waarde zijn.",
         "ok; ok; ok; ok; 2~1.9243577e+00; 2~1.382e+10; ok"
        ],
        [
         "Singuliere waarden net onder 1e-10 keer de grootste worden nog geïnverteerd. Gebruik de opgegeven afkapgrens.",
         "ok; ok; ok; ok; ?; 2~1.382e+10; ok"
        ],
        [
         "Singuliere waarden boven 1e-10 keer de grootste worden weggelaten. Controleer je afkapgrens.",
         "ok; ok; ok; ok; 2~1.9243577e+00; ok; ok"
        ],
        [
         "Dit vermenigvuldigt met de singuliere waarden, en dat geeft Xᵀy. De pseudo-inverse deelt erdoor.",
         "3#2.1820928e+01; 2#2.7908235e+01; 3#2.6796334e+01; #1.2592029e+01; 2~7.6974310e-12; 2#7.6974309e+12; ok"
        ],
        [
         "Dit gebruikt Vᵀ waar V nodig is. Welke van de twee geeft np.linalg.svd terug?",
         "3~-2.2676727e+00; ?; crash; ok; ?; ok; ok"
        ],
        [
         "Dit deelt door de kwadraten van de singuliere waarden. Dat zijn de eigenwaarden van XᵀX.",
         "3~-8.7733594e-02; 2~4.7652458e-02; 3~2.8100592e-01; ~1.0073623e-01; wrong; 2~9.6217886e-07; ok"
        ],
        [
         "Dit is de matrix X⁺ zelf. Die moet je nog op y toepassen.",
         "3x4~1.7450427e+00; 2x3~4.7106865e-01; 3x2~9.2670922e-01; 2~3.6474045e-01; 2x2~-4.931e+12; 2x2~1.5045643e-06; ok"
        ],
        [
         "Kleine singuliere waarden worden verhoogd tot de afkapgrens en dan geïnverteerd. Hun termen moet je weglaten.",
         "ok; wrong; ok; ok; ?; 2~6.9087632e+08; ok"
        ],
        [
         "De afkapgrens wordt toegepast op de eigenwaarden van XᵀX. Dat zijn de kwadraten van de singuliere waarden: gebruik de SVD van X.",
         "ok; ok; ok; ok; 2~1.9243577e+00; ok; ok"
        ],
        [
         "Dit inverteert XXᵀ, en daarvoor moeten de rijen onafhankelijk zijn. De SVD van X werkt bij elke rang.",
         "wrong; wrong; ok; wrong; wrong; wrong; ?"
        ],
        [
         "Dit inverteert XᵀX, en daarvoor moeten de kolommen onafhankelijk zijn. De SVD van X werkt bij elke rang.",
         "ok; wrong; wrong; ok; wrong; wrong; ?"
        ]
       ]
      },
      "gradient_descent": {
       "mistakes": [
        [
         "Elke stap is maar half zo lang als zou moeten. Welke factor krijg je als je een kwadraat differentieert?",
         "2~1.4368643e+00; 3~9.0947250e-01; ok; ~5.0049637e-01; 2~1.6694758e+00"
        ],
        [
         "De stappen gaan bergop. Controleer het teken van het residu, en dat van de update.",
         "2~-2.8737287e+00; 3~-7.8512637e+00; ok; ~-8.7094433e+03; 2~-1.6819651e+01"
        ],
        [
         "De gradiënt wordt gedeeld door het aantal rijen. De loss is hier de som van de kwadraten, niet hun gemiddelde.",
         "2~9.5790955e-01; 3~9.0947250e-01; ok; ~5.0049637e-01; 2~1.3992829e+00"
        ],
        [
         "Elke stap gebruikt de gradiënt in b = 0. Bereken die opnieuw binnen de lus.",
         "ok; 3~3.2155601e+00; ok; ~5.0368115e+00; 2~6.3948619e+00"
        ],
        [
         "De afdaling begint bij een vector met enen. Ze moet bij b = 0 beginnen.",
         "2~3.0474045e+00; 3~1.3286310e+00; #1.1447299e+00; ~5.0370362e-01; 2~1.8204858e+00"
        ],
        [
         "Er wordt altijd maar één stap gezet. Staat `return` binnen de lus?",
         "ok; 3~1.0718534e+00; None; ~2.5184057e-02; 2~2.1316206e+00"
        ],
        [
         "b wordt na elke rij bijgewerkt, zoals bij stochastische gradient descent. Elke stap moet alle rijen tegelijk gebruiken.",
         "2~2.4726269e+00; 3~1.0069176e+00; ok; ~5.0508420e-01; 2~1.7776016e+00"
        ],
        [
         "Dit is de kleinstekwadratenfit zelf. Gevraagd is het punt dat je na precies `steps` updates bereikt.",
         "2~2.7039856e+00; 3~1.1506082e+00; ~5.0368115e-01; ~5.0368115e-01; 2~1.6557423e+00"
        ],
        [
         "De coëfficiënten worden een voor een bijgewerkt. Een stap moet ze allemaal tegelijk verplaatsen, vanuit dezelfde b.",
         "2~2.8168854e+00; 3~9.6944815e-01; ok; ok; 2~1.7255886e+00"
        ],
        [
         "Er wordt een extra kolom met enen toegevoegd. Een eventuele interceptkolom zit al in X.",
         "3~4.3822060e+00; 4~1.2665983e+00; 2#0.0000000e+00; 2~6.8604831e-01; 3#7.2118185e+28"
        ],
        [
         "Naast b wordt nog een apart intercept gefit. Een eventuele interceptkolom zit al in X.",
         "ok; 3~9.6721921e-01; ok; ~4.7606627e-01; 2#1.7325277e+23"
        ]
       ]
      }
     },
     "words": {
      "check.not-passed": "{name}: zelftest niet geslaagd.",
      "check.only-form": "{name}: je antwoord heeft de juiste vorm. De zelftest zegt niet of het klopt.",
      "check.passed": "{name}: zelftest geslaagd.",
      "check.place": "{source}    (regel {number}, in {name})",
      "check.set-up": "Alles staat klaar.",
      "check.too-old": "Dit notebook heeft {name} {oldest} of nieuwer nodig, en jij hebt {found}.",
      "check.unfinished": "Deze cel kon niet volledig worden uitgevoerd.",
      "check.upgrade": "Installeer een nieuwere versie en herstart de kernel, of werk in Colab.",
      "check.waiting": "Deze cel wacht op oefening {number}: {name} {state}.",
      "expected.infinite": "inf, of minstens 1e14",
      "expected.length-1": "Schaal v naar lengte 1, en rond niet af.",
      "expected.not-null": "Xv is {product}, en de lengte van v is {length}.",
      "expected.null-vector": "om het even welke v met lengte 1 en Xv = 0",
      "expected.or": "{one} of {other}",
      "expected.refusal": "Je functie moet met raise een np.linalg.LinAlgError geven.",
      "fault.differs": "Het resultaat wijkt af van het juiste.",
      "fault.none": "Je functie geeft None terug. Eindigt elk pad door de functie met `return`?",
      "form.changed": "Je functie wijzigt haar argument `{name}`. Werk met een kopie: `a = b` maakt er geen, en een slice van een array ook niet.",
      "form.changed-list": "Je functie wijzigt haar argument `{name}`. Werk met een kopie, zoals `{name}.copy()`. `a = b` maakt geen kopie.",
      "form.keys": "De dict moet precies de sleutels {keys} hebben.",
      "form.lost-axis": "Het resultaat verliest een as wanneer die as lengte 1 heeft.",
      "form.lost-model": "Je `fit` geeft het model niet terug. Sluit af met `return self`.",
      "form.no-exception": "Je functie eindigt zonder resultaat, terwijl ze volgens de opgave een `{kind}` moet geven.",
      "form.other-exception": "Je functie geeft een andere foutmelding dan de `{kind}` die de opgave vraagt.",
      "form.pieces": "Je functie geeft losse stukken terug. Voeg ze samen tot één array.",
      "form.several": "Je functie geeft meerdere dingen tegelijk terug. Geef alleen terug wat de opgave vraagt.",
      "form.spare-axis": "Het resultaat heeft een overbodige as van lengte 1. Een vector heeft shape (n,) en een getal heeft shape ().",
      "form.spelling": "Je functie spelt een antwoord anders dan de opgave. Controleer de hoofdletters en de leestekens.",
      "hint.array-called": "Met ronde haakjes roep je een functie aan, en dit is een array. Indexeer met vierkante haken, schrijf X.T zonder haakjes, en zet * of @ tussen twee factoren.",
      "hint.attribute": "Controleer de spelling, en print het type van wat voor de punt staat.",
      "hint.axis": "De axis op deze regel is verkeerd of ontbreekt. As 0 telt de rijen en as 1 de kolommen. X.sum(axis=0) telt dus de rijen op, en geeft één getal per kolom.",
      "hint.broadcast": "De shapes op deze regel passen niet bij elkaar. Print van elke array de .shape.",
      "hint.calls-unwritten": "Je functie roept {name} aan, en die is nog niet geschreven. Schrijf die eerst, en voer de cel ervan uit.",
      "hint.cast": "Een array van integers kan in place geen kommagetallen opnemen. Maak er een array van floats van.",
      "hint.cell-stopped": "De antwoordcel stopte bij deze fout, nog voor {name} gedefinieerd was. Verbeter dat, en voer de cel opnieuw uit.",
      "hint.column": "Een kolom met shape (m, 1) past niet op de plaats van een vector met shape (m,).",
      "hint.condition": "Een voorwaarde moet één True of False zijn, en dit is een hele array.",
      "hint.deliberate": "Deze fout komt van een raise in je eigen code, hoewel de invoer toegestaan is. Controleer de voorwaarde die naar deze regel leidt.",
      "hint.earlier-cell": "Hiervoor is het resultaat van een eerdere cel nodig. Voer de cellen erboven uit, of herstart de kernel en voer alles uit.",
      "hint.earlier-first": "Je functie gebruikt {name}, en die {state}. Begin daar.",
      "hint.endless": "Is er een lus die nooit eindigt, of wacht je code op invoer?",
      "hint.entrywise": "* vermenigvuldigt element per element. Op deze regel is het matrixproduct nodig, en dat is @.",
      "hint.few-axes": "Deze array heeft minder assen dan de regel veronderstelt. Print de .shape ervan.",
      "hint.gone": "De antwoordcel definieert {name} niet meer. Behoud de naam van de functie, en voer de cel opnieuw uit.",
      "hint.grew": "Deze regel maakt een kolom met shape (m, 1), waar een vector met shape (m,) nodig is. Combineer je een kolom met een vector, dan maakt NumPy er een matrix van.",
      "hint.import": "Python kan dit niet importeren. Elke oefening is op te lossen met np en plt.",
      "hint.index": "De index ligt voorbij het einde. Indices beginnen bij 0, dus de laatste is de lengte min 1.",
      "hint.inside": "De fout ontstaat in {name}, en die functie slaagt voor de zelftest. Print wat deze regel meegeeft, en vergelijk dat met de opgave van {name}.",
      "hint.lesson-data": "Een van je functies slaagt voor de zelftest, maar gaat misschien mis op de data van de les. Lees de opgave ervan nog eens.",
      "hint.linalg": "Dit zit in np.linalg, niet in np zelf.",
      "hint.lstsq": "lstsq geeft vier dingen tegelijk terug. De coëfficiënten komen eerst, dus zet [0] achter de aanroep.",
      "hint.misnamed": "Je definieert {found}. Als dat je antwoord is, noem het dan {name} en voer de cel opnieuw uit.",
      "hint.name": "Controleer de spelling, en ga na of de naam vóór deze regel een waarde krijgt. Zet hulpfuncties en imports in de antwoordcel, en voer die cel opnieuw uit.",
      "hint.normal-equations": "Je code werkt met XᵀX, zoals de normaalvergelijkingen doen. Die matrix heeft het kwadraat van het conditienummer, en dat kost hier te veel cijfers. Ontbind X zelf.",
      "hint.not-callable": "Met ronde haakjes roep je een functie aan, maar wat er hier voor staat, is geen functie.",
      "hint.not-entered": "De aanroep heeft je code niet bereikt. Laat de naam en de argumenten van de functie zoals ze gegeven zijn.",
      "hint.not-run": "De antwoordcel van {name} is niet uitgevoerd sinds de kernel gestart is. Voer eerst die cel uit, en dan deze.",
      "hint.not-stored": "{name} bestaat alleen binnen {method}, en self.{name} heeft geen waarde. Wil je de waarde bewaren, schrijf dan self.{name} waar je die toekent en waar je die gebruikt.",
      "hint.number": "Het moet één getal zijn, zoals 1.5.",
      "hint.numbers": "Geef één getal of één array van getallen terug, en verder niets.",
      "hint.one-list": "Deze functie verwacht de rijen of arrays in één lijst: np.array([a, b]) of np.column_stack([a, b]), met de vierkante haken.",
      "hint.option": "Het moet een van deze waarden zijn, met de aanhalingstekens: {options}.",
      "hint.pieces": "De stukken die hier worden samengevoegd, passen niet bij elkaar. Print van elk stuk de .shape.",
      "hint.placeholder": "Verwijder deze regel. Het is de plaatshouder, en die stopt {name} voordat de functie iets kan teruggeven.",
      "hint.power": "In Python schrijf je een macht met **; ^ betekent iets anders.",
      "hint.printing": "Printen is niet hetzelfde als teruggeven.",
      "hint.product": "In een matrixproduct moet de linkerfactor evenveel kolommen hebben als de rechterfactor rijen heeft. Print beide shapes.",
      "hint.recursion": "Een functie blijft zichzelf aanroepen.",
      "hint.removed": "Dit bestaat niet meer in jouw versie van NumPy.",
      "hint.scalar": "Hier is één getal nodig, en dit is een array. Heeft die maar één element, dan haal je dat eruit met .item().",
      "hint.self": "Voor de {name} van het model zelf schrijf je self.{name}. Zonder self. zoekt Python een andere variabele.",
      "hint.shape-argument": "Een shape is één argument, met eigen haakjes: np.ones((m, 1)), en niet np.ones(m, 1).",
      "hint.shape-called": "Een shape is geen functie. Schrijf X.shape[0], met vierkante haken.",
      "hint.singular": "De matrix op deze regel heeft geen inverse. Print de matrix.",
      "hint.square": "Deze stap heeft een vierkante matrix nodig. Print de shape van wat je meegeeft.",
      "hint.undefined": "Er is geen functie {name}. Voer de antwoordcel ervan uit, en verbeter de fout als er een verschijnt. Behoud de naam van de functie, en gebruik die naam nergens anders voor.",
      "hint.unpacking": "Het aantal namen links verschilt van het aantal waarden rechts.",
      "hint.unset": "Je antwoord is nog niet ingevuld. Vervang de plaatshouder door een regel die {name} een waarde geeft, en voer die cel uit.",
      "hint.unwritten": "De functie is nog niet geschreven. Vervang de plaatshouder door je code, en voer dan de antwoordcel en deze cel uit.",
      "hint.whole-number": "Hier is een geheel getal nodig. / geeft altijd een float; // of int() doet dat niet.",
      "hint.zero": "Deze regel deelt door nul. Print de deler.",
      "placeholder.answer": "JOUW ANTWOORD HIER",
      "problem.changed": "Na de aanroep is {name} gelijk aan {value}.",
      "problem.entry": "{name} is {found}, maar moet {wanted} zijn.",
      "problem.shape": "{name} heeft shape {found}, maar de opgave vraagt shape {wanted}.",
      "problem.stopped": "De aanroep is na {seconds} seconden afgebroken.",
      "problem.unreadable": "De zelftest kan het resultaat niet lezen: {error}",
      "problem.value": "{name} is {value}.",
      "progress.answered": "{title} (Beantwoord.)",
      "progress.done": "klaar",
      "progress.exercise": "Oefening {number}: {name} {state}.",
      "progress.saved": "De antwoorden op open vragen worden gelezen uit de laatst opgeslagen versie van {file}. Sla op, en voer deze cel dan opnieuw uit.",
      "progress.to-do": "TE DOEN",
      "progress.total": "{done} van de {all} klaar. Je score komt van de verborgen tests en van je docent.",
      "progress.unanswered": "{title} (In de antwoordcel staat nog geen antwoord.)",
      "progress.unknown": "nagaan",
      "progress.unseen": "{title} (Deze cel kan je antwoord niet zien. Controleer het zelf.)",
      "row.call": "Aanroep",
      "row.expected": "Verwacht",
      "row.first": "Eerst",
      "row.hint": "Hint",
      "row.line": "Regel",
      "row.mistake": "Oorzaak",
      "row.note": "Toelichting",
      "row.problem": "Probleem",
      "row.raised": "Foutmelding",
      "row.returned": "Resultaat",
      "row.your-line": "Jouw regel",
      "said.barred": "Je code roept `{name}` aan. Dat is in deze oefening verboden: het is de bedoeling dat je de stap zelf opbouwt.",
      "said.barred-in-libraries": "Je code roept `{name}` aan, rechtstreeks of via een andere bibliotheekfunctie. Dat is in deze oefening verboden: het is de bedoeling dat je de stap zelf opbouwt.",
      "state.barred": "doet een verboden aanroep",
      "state.calls-unwritten": "heeft {name} nodig, die nog niet geschreven is",
      "state.cell-stopped": "heeft een fout in de antwoordcel",
      "state.endless": "overschreed de tijdslimiet bij de laatste zelftest",
      "state.fails": "slaagt niet voor de zelftest",
      "state.gone": "is niet meer gedefinieerd in de antwoordcel",
      "state.misnamed": "is niet geschreven, maar {found} wel",
      "state.passes": "slaagt voor de zelftest",
      "state.placeholder": "stuit op een achtergebleven plaatshouder",
      "state.predict-twice": "Een aanroep van `predict` verandert wat de volgende geeft. Het model moet blijven zoals het is.",
      "state.second-fit": "Een tweede `fit` houdt iets van de eerste over. Hij moet met een schone lei beginnen.",
      "state.two-models": "Een tweede model verandert wat het eerste geeft. Bewaar alles wat een model weet in `self`.",
      "state.unchecked": "is nog niet gecontroleerd: voer de zelftest onder de antwoordcel uit",
      "state.undefined": "is niet gedefinieerd: voer de antwoordcel uit",
      "state.unwritten": "is nog niet geschreven",
      "table.columns": "Het resultaat moet precies de kolommen {names} hebben.",
      "table.index": "De rijen hebben niet de juiste labels, of staan in een andere volgorde.",
      "table.rows": "Het aantal rijen is {found}, maar moet {wanted} zijn.",
      "table.type": "Het resultaat moet een pandas-{kind} met tekst en getallen zijn.",
      "table.values": "De kolom {name} van het resultaat is fout."
     }
    }

    # ----------------------------------------
    # Stops the set-up where a right answer would be blamed for old software.

    import importlib
    import platform
    import re

    OLDEST = {"Python": (3, 11), "NumPy": (1, 26), "Matplotlib": (3, 8)}

    def refuse_old_versions(words: dict[str, str]) -> None:
        complaints = []
        for name, oldest in OLDEST.items():
            found = platform.python_version() if name == "Python" else importlib.import_module(name.lower()).__version__
            if tuple(map(int, re.findall(r"\d+", found)[:2])) < oldest:
                complaints.append(words["check.too-old"].format(name=name, oldest="{}.{}".format(*oldest), found=found))
        if complaints:
            raise RuntimeError(" ".join([*complaints, words["check.upgrade"]]))

    refuse_old_versions(lesson["words"])

    # ----------------------------------------
    # How a result is read, and compared with the right one.

    from collections.abc import Collection, Set
    from typing import Any

    import numpy as np
    from numpy.typing import NDArray

    MAX_PARTS = 6  # the most items of which one may be the result
    TOLERANCE = 1e-8  # where an author gives none
    MAX_MISCOUNT = 0.25  # so that no tolerance lets another whole number pass

    def numbers_in(value: object) -> NDArray[Any] | None:
        """The value as an array, if it is a number or a regular collection of them."""
        try:
            array = np.asarray(list(value) if isinstance(value, Set) else value)
            if array.dtype.kind == "O":  # fractions and the like
                array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
        except (OverflowError, TypeError, ValueError):
            return None
        return array if array.dtype.kind in "fiucb" else None

    def items_in(right: object) -> dict[Any, Any] | None:
        """The items of a right result that is compared item by item, by their keys or positions."""
        if isinstance(right, dict):
            return right
        if isinstance(right, tuple) or (isinstance(right, list | np.ndarray) and numbers_in(right) is None):
            return dict(enumerate(right))
        return None

    def allowance(right: NDArray[Any], tolerance: float) -> NDArray[Any]:
        """Return how far each entry may be off: `tolerance` times the largest entry, or times 1 if that is more."""
        slack = tolerance * np.abs(right).max(initial=1)
        is_count = right.dtype.kind == "i"
        return np.full(right.shape, min(slack, MAX_MISCOUNT) if is_count else slack)

    def error_of(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> NDArray[Any]:
        """For each entry, if each has a tolerance. Otherwise the norm."""
        with np.errstate(all="ignore"):
            difference = np.abs(array - right)
            return np.asarray(difference if tolerance.ndim else np.sqrt(np.vdot(difference, difference)))

    def is_close(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> bool:
        return array.shape == right.shape and bool((error_of(array, right, tolerance) <= tolerance).all())

    def axis_fault(array: NDArray[Any], wanted: tuple[int, ...]) -> str:
        """The fault's key, if the shapes differ in axes of length 1 and in nothing else."""
        if array.shape == wanted or array.squeeze().shape != tuple(length for length in wanted if length != 1):
            return ""
        return "form.lost-axis" if array.ndim < len(wanted) else "form.spare-axis"

    def is_misspelt(given: object, word: str) -> bool:
        """It differs from the word in capitals or punctuation alone."""
        if not isinstance(given, str) or given == word:
            return False
        return len({re.sub(r"[\W_]", "", each.casefold()) for each in (given, word)}) == 1

    def number_in(value: object) -> float | None:
        """The one real number that the value holds."""
        array = numbers_in(value)
        return float(array.item()) if array is not None and array.size == 1 and array.dtype.kind in "fiu" else None

    def option_in(value: object, options: Collection[str]) -> str | None:
        """The option that the value names, as "B" and "(b)" name "b"."""
        exact = [each for each in options if isinstance(value, str) and each == value]
        alike = [each for each in options if isinstance(value, str) and each.casefold() == value.strip(" ().").casefold()]
        return next(iter(exact or alike), None)

    # ----------------------------------------
    # Finds a barred call: in the code that an answer can reach, and among the calls that it makes.

    import ast
    import builtins
    from collections import defaultdict
    from collections.abc import Callable, Collection, Iterable, Iterator
    from types import FrameType
    from typing import TypeVar

    MAX_HOPS = 6  # from a name through assignments to an import
    WITH_METHODS = (list, tuple, str, set, dict, np.ndarray)
    Where = TypeVar("Where")

    def reachable(
        start: Iterable[tuple[Where, ast.AST]],
        exercise: str,
        earlier: Collection[str],
        definitions: Callable[[str], Iterable[tuple[Where, ast.AST]]],
    ) -> Iterator[tuple[Where, ast.AST]]:
        """The code that the answer can reach, short of earlier answers. A function that nothing names is not reached."""
        pending, named = [*start, *definitions(exercise)], {exercise}
        waiting: dict[str, list[tuple[Where, ast.AST]]] = defaultdict(list)
        while pending:
            where, node = item = pending.pop()
            if isinstance(node, ast.FunctionDef) and node.name not in named and not node.name.startswith("__"):
                waiting[node.name].append(item)
                continue
            yield item
            pending += [(where, child) for child in ast.iter_child_nodes(node)]
            if (name := name_in(node)) and name not in earlier and name not in named:
                named.add(name)
                pending += [*definitions(name), *waiting.pop(name, [])]

    def barred_use(
        node: ast.AST, bars: Collection[str], meanings: Iterable[list[str]], is_students: Callable[[ast.AST], bool]
    ) -> str:
        """The dotted name of what is barred, if the node uses it. `meanings` are what it may stand for in libraries."""
        if (package := _imported_by_name(node)) in bars:
            return package
        for path in meanings:
            if path[0] in bars or path[-1] in bars:
                return ".".join(path)
        if (name := name_in(node)) not in bars or not isinstance(getattr(node, "ctx", None), ast.Load):
            return ""
        # Such as `sorted`, or the `sort` of a list or an array.
        owners = (builtins,) if isinstance(node, ast.Name) else WITH_METHODS
        return name if any(hasattr(each, name) for each in owners) and not is_students(node) else ""

    def barred_call(
        frame: FrameType,
        functions: Collection[str],
        in_libraries: Collection[str],
        earlier: Collection[str],
        is_students: Callable[[FrameType], bool],
    ) -> str:
        """The dotted name of the function that this frame has just entered, if that call is barred."""
        name, caller = frame.f_code.co_name, frame.f_back
        if (name not in functions and name not in in_libraries) or caller is None or is_students(frame):
            return ""
        if name not in in_libraries and not is_students(caller):
            return ""
        while caller:  # it is excused inside the answer to an earlier exercise, and as part of an import
            code = caller.f_code
            if code.co_filename.startswith("<frozen importlib") or (is_students(caller) and code.co_name in earlier):
                return ""
            caller = caller.f_back
        path = (part for part in frame.f_globals.get("__name__", "").split(".") if not part.startswith("_"))
        return ".".join([*path, name])

    def dotted(node: ast.AST) -> list[str]:
        """The names in an expression like `np.linalg.inv`; empty for any other."""
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.insert(0, node.attr)
            node = node.value
        return [node.id, *path] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else []

    def name_in(node: ast.AST) -> str:
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Attribute):
            return node.attr
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        return node.name if isinstance(node, ast.alias) and node.asname else ""

    def aliases_in(tree: ast.AST) -> dict[str, list[tuple[bool, list[str]]]]:
        """For each name, the dotted paths that it is bound to, and whether by an import."""
        found: dict[str, list[tuple[bool, list[str]]]] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    parts = alias.name.split(".")
                    found.setdefault(alias.asname or parts[0], []).append((True, parts if alias.asname else parts[:1]))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    parts = [*(node.module or "").split("."), alias.name]
                    found.setdefault(alias.asname or alias.name, []).append((True, parts))
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                found[node.targets[0].id] = [*found.get(node.targets[0].id, [])[:3], (False, dotted(node.value))]
        return found

    def _imported_by_name(node: ast.AST) -> str:
        if not isinstance(node, ast.Call) or dotted(node.func)[-1:] not in (["import_module"], ["__import__"]):
            return ""
        first = node.args[0] if node.args else None
        return name_in(first).split(".")[0] if isinstance(first, ast.Constant) else ""

    # ----------------------------------------
    # What the self-checks know of the notebook that they run in.

    from collections.abc import Callable, Sequence
    from dataclasses import dataclass, field

    Examples = Callable[[], None]

    @dataclass
    class ExerciseInfo:
        """What `olsgrade release` tells of an exercise."""

        barred: Sequence[str] = ()
        barred_in_libraries: Sequence[str] = ()
        may_change_arguments: bool = False
        list_arguments: Sequence[int] = ()  # the positions at which the hidden checks pass a list, and not an array
        is_variable: bool = False  # a number or, if it has options, a choice
        options: Sequence[str] = ()
        mistakes: Sequence[Sequence[str]] = ()  # for each, the grader's words and its outcome on each example

    @dataclass
    class Notebook:
        names: dict[str, Any] = field(default_factory=dict)  # its global variables
        file_name: str = ""
        exercises: dict[str, ExerciseInfo] = field(default_factory=dict)
        questions: dict[str, str] = field(default_factory=dict)  # the title of each written question, by its cell's id
        words: dict[str, str] = field(default_factory=dict)  # in the notebook's language, by key
        checks: dict[str, list[Examples]] = field(default_factory=dict)  # by exercise
        endless: dict[str, object] = field(default_factory=dict)  # the functions that ran out of time, by exercise
        awaited: set[str] = field(default_factory=set)  # the exercises that the running cell has said it waits for
        checking: str = ""  # the exercise whose self-check is running
        examples_passed: int = 0  # in that self-check
        outcomes: list[str] | None = None  # of its examples, while they are all tried to find a known mistake

        @property
        def task(self) -> ExerciseInfo:
            return self.exercises.get(self.checking, ExerciseInfo())

        def owns(self, frame: FrameType) -> bool:
            """Is the frame's code written in one of the notebook's cells?"""
            return frame.f_globals is self.names

        def before(self, exercise: str) -> list[str]:
            in_order = list(self.exercises)
            return in_order[: in_order.index(exercise)] if exercise in in_order else []

        def say(self, key: str, **fields: object) -> str:
            return self.words[key].format(**fields)

    NOTEBOOK = Notebook()

    # ----------------------------------------
    # Why a self-check did not pass, as a few labelled lines. A label is a key, such as `row.hint`.

    import linecache
    import textwrap
    from collections.abc import Collection
    from types import CodeType

    MAX_SHOWN = 240
    WIDTH = 88  # JupyterLab has room for that in a window of 1280 pixels, beside its list of files
    CAUSE = "row.mistake"  # the label of a cause that is known
    # These are not wrapped, so that they can be pasted.
    CODE_ROWS = ("row.call", "row.your-line", "row.line", "row.returned", "row.expected")
    LAST_ROWS = (CAUSE, "row.hint", "row.first")

    class Failure(Exception):
        """`reason` completes "gram ...". `called` names the notebook's functions that had a part in it."""

        outcome = ""  # of the call, if the result is what is wrong: see `outcomes.py`
        is_endless = False

        def __init__(self, rows: dict[str, str], reason: str = "", called: Collection[str] = ()):
            self.rows, self.reason, self.called = rows, reason or NOTEBOOK.say("state.fails"), called

    def laid_out(heading: str, rows: dict[str, str]) -> str:
        lines, indent = (
            [heading],
            4 + max(len(NOTEBOOK.say(each)) for each in (*CODE_ROWS, *LAST_ROWS, "row.problem", "row.raised")),
        )
        for label, text in sorted(rows.items(), key=lambda row: row[0] in LAST_ROWS):
            start = f"  {NOTEBOOK.say(label)}:".ljust(indent - 1) + " "
            if label not in CODE_ROWS:
                lines += textwrap.wrap(
                    text, WIDTH, initial_indent=start, subsequent_indent=" " * indent, break_on_hyphens=False
                )
            elif text:
                lines.append(start + text)
        return "\n".join(lines)

    def clipped(text: str) -> str:
        return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")

    def quoted_line(code: CodeType, number: int) -> str:
        source = linecache.getline(code.co_filename, number).strip()
        return NOTEBOOK.say("check.place", source=source, number=number, name=code.co_name)

    # ----------------------------------------
    # Reads the student's functions for a barred call, which counts even on a branch that is never taken.

    import inspect
    from collections.abc import Iterator

    class Definition:
        """The source of one of the notebook's functions."""

        def __init__(self, function: object) -> None:
            source = textwrap.dedent(inspect.getsource(function))  # type: ignore[arg-type]
            self.lines, self.tree = source.split("\n"), ast.parse(source)
            self.aliases = aliases_in(self.tree)
            nodes = list(ast.walk(self.tree))
            self.local = {name_in(each) for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)}
            self.local |= {each.arg for each in nodes if isinstance(each, ast.arg)}
            self.local |= {each.name for each in nodes if isinstance(each, ast.FunctionDef)} | set(self.aliases)

        def meanings(self, path: list[str], hops: int = MAX_HOPS) -> Iterator[list[str]]:
            """What a dotted name stands for in a library."""
            if not path or not hops:
                return
            head, rest = path[0], path[1:]
            for is_import, target in self.aliases.get(head, ()):
                yield from [target + rest] if is_import else self.meanings(target and target + rest, hops - 1)
            value = None if head in self.local else NOTEBOOK.names.get(head)
            if inspect.ismodule(value):
                yield [*value.__name__.split("."), *rest]
            elif callable(value) and (module := str(getattr(value, "__module__", ""))) != NOTEBOOK.names.get("__name__"):
                yield [*module.split("."), getattr(value, "__name__", ""), *rest]

        def is_students(self, node: ast.AST) -> bool:
            name = name_in(node)
            if isinstance(node, ast.Name):
                return name in self.local or name in NOTEBOOK.names
            return any(name in vars(each) for each in NOTEBOOK.names.values() if _is_own_class(each))

    def refuse_barred_source(task: ExerciseInfo) -> None:
        exercise = NOTEBOOK.checking
        for where, node in reachable([], exercise, NOTEBOOK.before(exercise), _definitions) if task.barred else ():
            if name := barred_use(node, task.barred, where.meanings(dotted(node)), where.is_students):
                raise barred_failure(task, name, where.lines[getattr(node, "lineno", 1) - 1].strip())

    def barred_failure(task: ExerciseInfo, name: str, line: str) -> Failure:
        key = "said.barred-in-libraries" if task.barred_in_libraries else "said.barred"
        return Failure({"row.your-line": line, CAUSE: NOTEBOOK.say(key, name=name)}, NOTEBOOK.say("state.barred"))

    def _definitions(name: str) -> Iterator[tuple[Definition, ast.AST]]:
        value = NOTEBOOK.names.get(name)
        for each in vars(value).values() if _is_own_class(value) else [value]:
            function = getattr(each, "__wrapped__", each)
            if getattr(function, "__globals__", None) is NOTEBOOK.names:
                try:
                    found = Definition(function)
                except (OSError, SyntaxError):  # it was not typed in a cell, or is part of a longer statement
                    continue
                yield from ((found, node) for node in ast.iter_child_nodes(found.tree.body[0]))

    def _is_own_class(value: object) -> bool:
        return isinstance(value, type) and value.__module__ == NOTEBOOK.names.get("__name__")

    # ----------------------------------------
    # Reads a DataFrame or a Series as plain data, and compares two. It never imports pandas.

    import sys
    from types import SimpleNamespace

    ENTRY = (str, int, float, type(None))  # None stands for any missing value
    DTYPES = ("float64", "int64", "bool")  # pandas works out the others again

    def is_table(value: object) -> bool:
        pandas = sys.modules.get("pandas")
        return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))

    def table_in(value: Any) -> SimpleNamespace | None:
        """With the fields of the sandbox's `DataTable`. None if it holds anything but text and numbers, such as dates."""
        frame = value.to_frame(0 if value.name is None else value.name) if value.ndim == 1 else value
        columns = [_entries(column) for _, column in frame.items()]
        index, labels = (
            _entries(frame.index.to_flat_index().to_series()),
            _entries(frame.columns.to_flat_index().to_series()),
        )
        if not all(isinstance(entry, ENTRY) for each in (index, labels, *columns) for entry in each):
            return None
        dtypes = [str(each) if str(each) in DTYPES else None for each in frame.dtypes]
        return SimpleNamespace(is_series=value.ndim == 1, index=index, labels=labels, columns=columns, dtypes=dtypes)

    def table_flaw(given: Any, right: Any, tolerance: float) -> tuple[str, dict[str, str]] | None:
        """A message's key and fields. Columns may come in any order, and whole numbers that label rows do not count."""
        if given is None or given.is_series != right.is_series:
            return "table.type", {"kind": "Series" if right.is_series else "DataFrame"}
        labels = right.labels if right.is_series else given.labels
        if len(labels) != len(right.labels) or set(labels) != set(right.labels):
            return "table.columns", {"names": ", ".join(map(repr, right.labels))}
        if len(given.index) != len(right.index):
            return "table.rows", {"found": str(len(given.index)), "wanted": str(len(right.index))}
        if tuple(given.index) != tuple(right.index) and not all(isinstance(each, int) for each in right.index):
            return "table.index", {}
        by_label = dict(zip(labels, given.columns, strict=True))
        for label, column in zip(right.labels, right.columns, strict=True):
            if not _is_same_column(by_label[label], column, tolerance):
                return ("fault.differs", {}) if right.is_series else ("table.values", {"name": repr(label)})
        return None

    def _entries(column: Any) -> list[Any]:
        pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
        return [
            None if is_missing else entry.item() if isinstance(entry, np.generic) else entry for entry, is_missing in pairs
        ]

    def _is_same_column(given: Any, right: Any, tolerance: float) -> bool:
        """Floats may be off by the tolerance times the largest. All else is exact."""
        pairs = [pair for pair in zip(given, right, strict=True) if pair[0] != pair[1]]
        if not all(isinstance(one, (int, float)) and isinstance(other, float) for one, other in pairs):
            return False
        largest = max((abs(each) for each in right if isinstance(each, float) and np.isfinite(each)), default=0)
        ours, theirs = np.reshape(np.array(pairs, dtype=float), (-1, 2)).T
        return is_close(ours, theirs, np.full(len(pairs), tolerance * (largest or 1)))

    # ----------------------------------------
    # How a class with `fit` and `predict` is tried: as one function of all their arguments, and then as it is used.

    import copy
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, NamedTuple

    DATA = ("X", "y", "X_new")  # the last arguments. Those before them are the constructor's
    SAME_RESULT = 1e-6  # the relative difference that rounding may make

    class Use(NamedTuple):
        """Code that comes before a call, and must make no difference to its result."""

        key: str  # of the message that says what went wrong
        before: str  # its inputs are made up, so it is no fault if this raises
        function: str  # an expression for what is then called
        arguments: Sequence[str]

        @property
        def call(self) -> str:
            return f"{self.function}({', '.join(self.arguments)})"

    class ModelFunction:
        def __init__(self, model_class: type) -> None:
            self._class = model_class
            self.lost_model = False  # `fit` did not return it

        def __call__(self, *args: Any) -> Any:
            *settings, X, y, X_new = args
            model = self._class(*settings)
            fitted = model.fit(X, y)
            self.lost_model = not hasattr(fitted, "predict")
            return (model if self.lost_model else fitted).predict(X_new)

    def as_function(answer: Callable[..., Any]) -> Callable[..., Any]:
        return ModelFunction(answer) if isinstance(answer, type) else answer

    def parameters_of(answer: Callable[..., Any]) -> list[str]:
        own = list(inspect.signature(answer).parameters)
        return [*own, *DATA] if isinstance(answer, type) else own

    def written_call(name: str, args: Sequence[str], is_model: bool) -> str:
        if not is_model:
            return f"{name}({', '.join(args)})"
        *settings, X, y, X_new = args
        return f"{name}({', '.join(settings)}).fit({X}, {y}).predict({X_new})"

    def uses_of_model(name: str, variables: Mapping[str, object]) -> list[Use]:
        """Return the ways in which a model is used, as code that reads its arguments from `variables`.

        The other data are the same less their first row, which suits any kind of features and labels.
        """
        *settings, X, y, X_new = variables
        doubled = [f"2 * {setting}" if type(variables[setting]) in (int, float) else setting for setting in settings]
        new_model = f"{name}({', '.join(settings)})"
        fitted = f"my_model = {new_model}.fit({X}, {y})"
        other_rows = f"{X}[1:].copy()"
        on_other_data = f"fit({other_rows}, {y}[1:].copy())"
        side_by_side = f"my_model = {new_model}\nother_model = {name}({', '.join(doubled)})"
        return [
            Use("state.predict-twice", f"{fitted}\nmy_model.predict({other_rows})", "my_model.predict", [X_new]),
            Use("state.two-models", f"{fitted}\n{new_model}.{on_other_data}", "my_model.predict", [X_new]),
            Use("state.two-models", side_by_side, f"my_model.fit({X}, {y}).predict", [X_new]),
            Use(
                "state.second-fit",
                f"my_model = {new_model}.{on_other_data}\nmy_model.predict({other_rows})",
                f"my_model.fit({X}, {y}).predict",
                [X_new],
            ),
        ]

    def failing_use(model_class: type, args: Sequence[Any], result: object) -> Use | None:
        """Return the first use after which the model no longer gives `result`. This is the self-checks' way to try it."""
        variables = dict(zip([f"argument_{number}" for number in range(len(args))], args, strict=True))
        for use in uses_of_model("Model", variables):
            names = {"Model": model_class, **copy.deepcopy(variables)}
            try:
                exec(use.before, names)
            except Exception:
                continue
            try:
                if not _is_same(eval(use.call, names), result):
                    return use
            except Exception:
                return use
        return None

    def _is_same(one: object, other: object) -> bool:
        first, second = numbers_in(one), numbers_in(other)
        if first is None or second is None:
            return repr(one) == repr(other)
        slack = SAME_RESULT * np.abs(np.nan_to_num(second)).max(initial=0)
        return np.allclose(first, second, 0, slack, equal_nan=True)

    # ----------------------------------------
    # Explains an exception that the student's code raised. Where we saw no reason for a hint, there is none.

    import difflib
    import dis
    import itertools
    from types import CodeType, TracebackType

    # The first pattern that is found in "ErrorType: message", with the student's line under it, gives the key of the hint.
    HINTS = {
        r"matmul: .*mismatch in its core dimension|not aligned": "hint.product",
        r"broadcast input array from shape \((\d+), ?1\) into shape \(\1,\)": "hint.column",
        r"broadcast": "hint.broadcast",
        r"Cannot interpret '\d+' as a data type.*\n.*(ones|zeros|empty)\(": "hint.shape-argument",
        r"(Field elements must be|only integer scalar arrays|\(\) takes).*\n.*(array|stack|concatenate)\(": "hint.one-list",
        r"'tuple' object is not callable\n.*\.shape\(": "hint.shape-called",
        r"'numpy.ndarray' object is not callable": "hint.array-called",
        r"'numpy' has no attribute '(p?inv|solve|lstsq|det|svd|norm|eig\w*|cond|matrix_rank|qr|LinAlgE\w+)'": "hint.linalg",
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

    def error_rows(error: BaseException) -> dict[str, str]:
        """Return the student's line, the error, and the hint that fits it, which may be empty.

        For an error inside the answer to an earlier exercise, the line is the one that calls that answer.
        """
        raised = f"{type(error).__name__}: {error}"
        places = _places(error)
        earlier = NOTEBOOK.before(NOTEBOOK.checking)
        for caller, place in itertools.pairwise(places):
            name = place.tb_frame.f_code.co_name
            if name in earlier:
                hint = NOTEBOOK.say("hint.inside", name=name)
                return {"row.your-line": line_at(caller), "row.raised": clipped(raised), "row.hint": hint}
        last = last_place(error)
        return {"row.your-line": line_at(last), "row.raised": clipped(raised), "row.hint": _hint(error, raised, last)}

    def unwritten(error: NotImplementedError) -> Failure | None:
        """The failure, if the error comes from the placeholder in an answer cell."""
        place = last_place(error)
        if not place or not is_deliberate(error):
            return None
        code = place.tb_frame.f_code
        if not _is_blank(code):
            hint = NOTEBOOK.say("hint.placeholder", name=code.co_name)
            return Failure({"row.your-line": line_at(place), "row.hint": hint}, NOTEBOOK.say("state.placeholder"))
        if code.co_qualname.partition(".")[0] == NOTEBOOK.checking:
            hint = NOTEBOOK.say("hint.unwritten")
            return misnamed(NOTEBOOK.checking) or Failure({"row.hint": hint}, NOTEBOOK.say("state.unwritten"))
        hint = NOTEBOOK.say("hint.calls-unwritten", name=code.co_name)
        return Failure({"row.hint": hint}, NOTEBOOK.say("state.calls-unwritten", name=code.co_name))

    def misnamed(exercise: str) -> Failure | None:
        """The failure, if one of the notebook's own functions has nearly the exercise's name."""
        own = (name for name, each in NOTEBOOK.names.items() if getattr(each, "__globals__", None) is NOTEBOOK.names)
        others = {name.lower(): name for name in own if name not in NOTEBOOK.exercises}
        for near in difflib.get_close_matches(exercise.lower(), others, 1, 0.8):
            hint = NOTEBOOK.say("hint.misnamed", found=others[near], name=exercise)
            return Failure({"row.hint": hint}, NOTEBOOK.say("state.misnamed", found=others[near]))
        return None

    def wanted_form(task: ExerciseInfo) -> str:
        """Return the hint that says how to write a choice or a number."""
        return NOTEBOOK.say("hint.option" if task.options else "hint.number", options=", ".join(map(repr, task.options)))

    def last_place(error: BaseException) -> TracebackType | None:
        """Return the last step of the traceback that lies in the notebook."""
        return next(reversed(_places(error)), None)

    def line_at(place: TracebackType | None) -> str:
        return quoted_line(place.tb_frame.f_code, place.tb_lineno) if place else ""

    def is_deliberate(error: BaseException) -> bool:
        """It comes from a `raise` in the notebook."""
        place = last_place(error)
        return place is not None and _instruction(place).opname == "RAISE_VARARGS"

    def _places(error: BaseException) -> list[TracebackType]:
        """Return the steps of the traceback that lie in the notebook."""
        places, step = [], error.__traceback__
        while step:
            if NOTEBOOK.owns(step.tb_frame):
                places.append(step)
            step = step.tb_next
        return places

    def _hint(error: BaseException, raised: str, place: TracebackType | None) -> str:
        if not place:
            is_about_arguments = isinstance(error, TypeError) and "argument" in raised
            return NOTEBOOK.say("hint.not-entered") if is_about_arguments else ""
        if is_deliberate(error):
            return NOTEBOOK.say("hint.deliberate")
        if type(error) is NameError and error.name in NOTEBOOK.exercises:
            return NOTEBOOK.say("hint.not-run", name=error.name)
        if isinstance(error, TypeError) and _instruction(place).argrepr == "^":
            return NOTEBOOK.say("hint.power")
        line = linecache.getline(place.tb_frame.f_code.co_filename, place.tb_lineno)
        if hint := _hint_on_self(error, place.tb_frame.f_locals.get("self"), line):
            return hint
        keys = (key for pattern, key in HINTS.items() if re.search(pattern, f"{raised}\n{line}"))
        return next(map(NOTEBOOK.say, keys), "")

    def _hint_on_self(error: BaseException, model: object, line: str) -> str:
        """Return the hint for a method that lacks a value which its object, or another method, has under that name."""
        if model is None:
            return ""
        if isinstance(error, NameError):
            lacking = re.findall(r"'(\w+)'", str(error))[:1]
        else:
            lacking = [name for name in re.findall(r"\bself\.(\w+)\b(?! *=)", line) if getattr(model, name, None) is None]
        for name in lacking:
            if getattr(model, name, None) is not None:
                return NOTEBOOK.say("hint.self", name=name)
            for method_name, method in inspect.getmembers(type(model), inspect.isfunction):
                code = method.__code__
                # The constructor's arguments are there to be kept, and those of other methods are not.
                first = 0 if method_name == "__init__" else code.co_argcount
                if name in code.co_varnames[first:] and not isinstance(error, UnboundLocalError):
                    return NOTEBOOK.say("hint.not-stored", name=name, method=method_name)
        return ""

    def _instruction(place: TracebackType) -> dis.Instruction:
        """Return the operation that failed."""
        instructions = dis.get_instructions(place.tb_frame.f_code)
        return [each for each in instructions if each.offset <= place.tb_lasti][-1]

    def _is_blank(code: CodeType) -> bool:
        """Does the function hold nothing but its docstring and the placeholder?"""
        try:
            function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
        except (OSError, SyntaxError):
            return False
        return isinstance(function, ast.FunctionDef) and len(function.body) == 1 + bool(ast.get_docstring(function))

    # ----------------------------------------
    # Recognises a known mistake by what it does on the examples. A wrong name is worse than none.
    #
    # An outcome is a short text. For wrong numbers it is their shape and one weighted sum of them.

    from collections.abc import Sequence

    RIGHT, WRONG, EITHER = "ok", "wrong", "?"  # the last two where rounding decides the rest
    CRASH, SEPARATOR = "crash", "; "
    ENOUGH = 2  # evidence: see `_evidence`

    def outcome_of(result: object) -> str:
        result = table.columns if is_table(result) and (table := table_in(result)) else result
        array = numbers_in(result)
        if array is None:
            items = items_in(result)
            return repr(result)[:40].replace(";", ",") if items is None else ", ".join(map(outcome_of, items.values()))
        shape = "x".join(map(str, array.squeeze().shape))
        if not np.isfinite(array).all():
            return f"{shape}:not finite"
        entries = array.real.ravel() * 1.0
        total = entries @ np.log(np.arange(entries.size) + np.pi)
        return f"{shape}{'#' if (entries == np.round(entries)).all() else '~'}{total + 0:.7e}"

    def is_same_outcome(known: str, seen: str) -> bool:
        if known == EITHER or (known == WRONG and seen != RIGHT):
            return True
        ours, theirs = known.split(", "), seen.split(", ")
        return len(ours) == len(theirs) and all(map(_is_same_item, ours, theirs))

    def _is_same_item(known: str, seen: str) -> bool:
        """The sums agree in the digits that the known one has, give or take the last."""
        if known == seen:
            return True
        (shape, _, total), (other_shape, _, other) = (each.replace("#", "~").partition("~") for each in (known, seen))
        try:
            last_digit = 10.0 ** (int(total.partition("e")[2]) - len(total.partition(".")[2].partition("e")[0]))
            return shape == other_shape and float(total) != 0 and abs(float(total) - float(other)) < 1.5 * last_digit
        except ValueError:
            return False

    def known_mistake(mistakes: Sequence[Sequence[str]], seen: Sequence[str]) -> str:
        """The words of the one mistake that does the same on every example. Empty if there is doubt."""
        fitting = {}
        for words, text in mistakes:
            known = text.split(SEPARATOR)
            if len(known) == len(seen) and all(map(is_same_outcome, known, seen)):
                fitting[words] = sum(map(_evidence, known))
        best = [words for words, evidence in fitting.items() if evidence >= max(ENOUGH, *fitting.values())]
        return best[0] if len(best) == 1 else ""

    def _evidence(outcome: str) -> int:
        """Many mistakes crash, and several give the same whole numbers or word. Few give the same decimals."""
        return 0 if outcome in (RIGHT, WRONG, EITHER, CRASH) else ENOUGH if "~" in outcome else 1

    # ----------------------------------------
    # Watches the student's function while it runs: what it calls, where it returns, and for how long.

    import _thread
    import contextlib
    import threading
    from collections import deque

    MAX_SECONDS = 20
    MAX_HANDED_ON = 1000

    class Watch:
        def __init__(self, task: ExerciseInfo) -> None:
            self.called: set[str] = set()  # the notebook's functions
            self.barred: dict[str, str] = {}  # the line of each barred function that was called
            self.handed_on: deque[object] = deque(maxlen=MAX_HANDED_ON)  # the arguments of its calls to libraries
            self.has_printed = False
            self.return_line = ""
            self.out_of_time = False
            self._bars = (task.barred, task.barred_in_libraries, NOTEBOOK.before(NOTEBOOK.checking))
            self._stack: list[FrameType] = []  # the notebook's functions that are running

        @contextlib.contextmanager
        def watching(self) -> Iterator[None]:
            timer = threading.Timer(MAX_SECONDS, self._interrupt)
            timer.start()
            previous = sys.getprofile()
            sys.setprofile(self._note)
            try:
                yield
            finally:
                sys.setprofile(previous)
                timer.cancel()

        def _interrupt(self) -> None:
            self.out_of_time = True
            _thread.interrupt_main()

        def _note(self, frame: FrameType, event: str, builtin: object) -> None:
            if event == "call" and NOTEBOOK.owns(frame):
                self._stack.append(frame)
                self.called.add(frame.f_code.co_name)
            elif event == "return" and self._stack and frame is self._stack[-1]:
                self._stack.pop()
                if not self._stack:
                    self.return_line = quoted_line(frame.f_code, frame.f_lineno)
            elif event == "c_call" and builtin is print:
                self.has_printed = True
            elif event == "call" and self._stack:
                caller = self._stack[-1]
                if frame.f_back is caller:
                    self.handed_on.extend(frame.f_locals.values())
                if name := barred_call(frame, *self._bars, NOTEBOOK.owns):
                    self.barred[name] = quoted_line(caller.f_code, caller.f_lineno)

    # ----------------------------------------
    # Calls the student's function on one example.

    import warnings

    Answer = Callable[..., Any]

    class ExampleCall:
        """Raises `Failure` unless the call returns something, within the exercise's rules.

        A list of numbers among `args` becomes an array of floats, unless the hidden checks pass a list in its place.
        `note` is the author's, and describes the example. With `may_raise`, an exception is kept in `raised`.
        """

        def __init__(
            self,
            function: Answer,
            args: Sequence[Any],
            note: str = "",
            may_raise: bool = False,
            task: ExerciseInfo | None = None,
        ) -> None:
            task = task or NOTEBOOK.task
            self.args = [arg if position in task.list_arguments else _as_array(arg) for position, arg in enumerate(args)]
            self.note = note
            self.watch = Watch(task)
            self.result: Any = None
            self.raised: BaseException | None = None
            copies = copy.deepcopy(self.args)
            self._is_model, called = isinstance(function, type), as_function(function)
            self._call(called, copies)
            for name, line in self.watch.barred.items():
                raise barred_failure(task, name, line)
            if isinstance(self.raised, NotImplementedError) and (failure := unwritten(self.raised)):
                raise failure
            if self.raised and not may_raise:
                raise self.failure(error_rows(self.raised))
            if self.result is None and not may_raise:
                hint = NOTEBOOK.say("hint.printing") if self.watch.has_printed else ""
                raise self.failure({"row.returned": "None", CAUSE: NOTEBOOK.say("fault.none"), "row.hint": hint})
            if isinstance(called, ModelFunction) and called.lost_model:
                raise self.failure({"row.your-line": "", CAUSE: NOTEBOOK.say("form.lost-model")})
            if not task.may_change_arguments:
                self._refuse_changes(function, copies)
            if isinstance(function, type) and not self.raised and (use := failing_use(function, self.args, self.result)):
                raise self.failure({"row.call": "", "row.your-line": "", CAUSE: NOTEBOOK.say(use.key)})

        def failure(self, rows: dict[str, str]) -> Failure:
            """Return the failure of this call. `rows` may replace the line, which is otherwise the one that returned."""
            call = written_call(NOTEBOOK.checking, list(map(_as_code, self.args)), self._is_model)
            start = {"row.call": call, "row.your-line": self.watch.return_line}
            failure = Failure(start | {"row.note": self.note} | rows, called=self.watch.called)
            if self.raised:
                failure.outcome = "refuses" if isinstance(self.raised, np.linalg.LinAlgError) else CRASH
            else:
                failure.outcome = outcome_of(self.result)
            return failure

        def _call(self, function: Answer, args: list[Any]) -> None:
            try:
                # A warning costs nothing, but on stderr it would fail nbgrader's Validate.
                with warnings.catch_warnings(action="ignore"), self.watch.watching():
                    self.result = function(*args)
            except KeyboardInterrupt as error:
                if not self.watch.out_of_time:
                    raise
                rows = {
                    "row.your-line": line_at(last_place(error)),
                    "row.problem": NOTEBOOK.say("problem.stopped", seconds=MAX_SECONDS),
                }
                failure = self.failure(rows | {"row.hint": NOTEBOOK.say("hint.endless")})
                failure.reason, failure.is_endless = NOTEBOOK.say("state.endless"), True
                raise failure from None
            except (Exception, SystemExit) as error:
                self.raised = error

        def _refuse_changes(self, function: Answer, copies: list[Any]) -> None:
            for name, before, after in zip(
                [*parameters_of(function), *["args"] * len(copies)], self.args, copies, strict=False
            ):
                if repr(_exactly(before)) != repr(_exactly(after)):
                    key = "form.changed" if isinstance(before, np.ndarray) else "form.changed-list"
                    problem = NOTEBOOK.say("problem.changed", name=name, value=shown(after))
                    raise self.failure({"row.your-line": "", "row.problem": problem, CAUSE: NOTEBOOK.say(key, name=name)})

    def shown(value: object) -> str:
        """On one line, with enough digits to show a difference that matters."""
        if is_table(value):
            return clipped(_as_code(value))
        array: NDArray[Any] | None = None if isinstance(value, tuple) else numbers_in(value)
        return clipped(repr(value) if array is None else np.array2string(array, separator=", ", formatter={"all": _digits}))

    def _as_code(value: Any) -> str:
        if is_table(value):
            return f"pd.{type(value).__name__}({value.to_dict()})"
        return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)

    def _as_array(value: object) -> object:
        """Return a list of numbers as an array of floats, and anything else as it is."""
        return np.array(value, dtype=float) if isinstance(value, list) and numbers_in(value) is not None else value

    def _exactly(value: object) -> object:
        """What can be compared of an argument."""
        if isinstance(value, np.ndarray):
            return value.tolist()
        if is_table(value):
            return table_in(value)
        return value if isinstance(value, list | tuple | dict) else None

    def _digits(value: Any) -> str:
        return f"{value:.11g}" if isinstance(value, float | complex | np.inexact) else str(value)

    # ----------------------------------------
    # Judges a result, and names a fault in its form as the grader does.

    from collections.abc import Callable, Iterator

    def matches(result: object, right: Any, tolerance: float) -> bool:
        """Tell whether the result is right, by the rule and the tolerance that the grader has for a plain value."""
        if is_table(right):
            return not table_flaw(table_in(result) if is_table(result) else None, table_in(right), tolerance)
        result = _without_index(result)
        if isinstance(right, str):
            return isinstance(result, str) and result == right
        if (items := items_in(right)) is not None:
            given = _items_given(result, isinstance(right, dict))
            return given.keys() == items.keys() and all(matches(given[key], items[key], tolerance) for key in items)
        array, wanted = numbers_in(result), np.asarray(right)
        if array is None or (array.dtype == bool and wanted.dtype != bool):
            return False
        return is_close(array, wanted.astype(float), _allowed(right, tolerance))

    def require_match(call: ExampleCall, right: Any, tolerance: float) -> None:
        """Raise a `Failure` that shows the difference, unless the call returned the right result."""
        result = call.result
        if matches(result, right, tolerance):
            return
        rows = {"row.returned": shown(result), "row.expected": shown(right)}
        if is_table(right):
            key, fields = table_flaw(table_in(result) if is_table(result) else None, table_in(right), tolerance) or ("", {})
            rows["row.problem"] = NOTEBOOK.say(key, **fields)
        elif isinstance(right, dict) and isinstance(result, dict) and result.keys() != right.keys():
            rows[CAUSE] = NOTEBOOK.say("form.keys", keys=", ".join(map(repr, right)))
        elif isinstance(right, str) and is_misspelt(result, right):
            rows[CAUSE] = NOTEBOOK.say("form.spelling")
        elif not isinstance(right, str):
            rows["row.problem"] = _difference(result, right, tolerance)
            if items_in(right) is None:
                rows |= _form_rows(result, np.shape(right), lambda array: matches(array, right, tolerance))
        raise call.failure(rows)

    def require_numbers(
        call: ExampleCall, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object], expected: str
    ) -> None:
        """Raise a `Failure` unless the call returned numbers of this shape that `is_right` accepts.

        `shape` None stands for a vector of any length.
        """
        if not _is_accepted(call.result, shape, is_right):
            rows = {"row.returned": shown(call.result), "row.expected": expected}
            raise call.failure(rows | _form_rows(call.result, shape, is_right))

    def _allowed(right: Any, tolerance: float) -> NDArray[Any]:
        """Return how far each entry may be off. In an example, a list stands for floats, even if they are whole."""
        return allowance(np.asarray(right, dtype=float if isinstance(right, list) else None), tolerance)

    def _is_accepted(value: object, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object]) -> bool:
        array = numbers_in(value)
        if array is None or (array.ndim != 1 if shape is None else array.shape != shape):
            return False
        with np.errstate(all="ignore"):
            return bool(is_right(array))

    def _form_rows(
        result: object, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object]
    ) -> dict[str, str]:
        """Return the rows that say what is wrong with the form of a result. They are empty if its form is right."""
        for key, mended in _other_forms(result, shape):
            if _is_accepted(mended, shape, is_right):
                return {"row.problem": "", CAUSE: NOTEBOOK.say(key)}
        array = numbers_in(result)
        if array is None:
            return {"row.hint": NOTEBOOK.say("hint.numbers")}
        if shape is not None and array.shape != shape:
            return {"row.problem": NOTEBOOK.say("problem.shape", name="result", found=array.shape, wanted=shape)}
        return {}

    def _difference(result: object, right: Any, tolerance: float, name: str = "result") -> str:
        """Say where the result first differs from the right one, or nothing if that takes no search."""
        if (items := items_in(right)) is not None:
            given = _items_given(result, isinstance(right, dict))
            wrong = (key for key in items if key in given and not matches(given[key], items[key], tolerance))
            return next((_difference(given[key], items[key], tolerance, f"{name}[{key!r}]") for key in wrong), "")
        array, wanted = numbers_in(result), numbers_in(right)
        if array is None or wanted is None or (name == "result" and wanted.size <= 1):
            return ""
        if array.shape != wanted.shape:
            return NOTEBOOK.say("problem.shape", name=name, found=array.shape, wanted=wanted.shape)
        is_near = abs(array - wanted.astype(float)) <= _allowed(right, tolerance)
        if is_near.all():
            return ""
        index = np.argwhere(~is_near)[0].tolist()
        place = f"{name}{index}" if index else name
        return NOTEBOOK.say(
            "problem.entry", name=place, found=shown(array[tuple(index)]), wanted=shown(wanted[tuple(index)])
        )

    def _other_forms(result: object, shape: tuple[int, ...] | None) -> Iterator[tuple[str, object]]:
        """What the student may have meant, each with the key of its fault."""
        if (array := numbers_in(result)) is not None:
            wanted = (array.size,) if shape is None else shape
            if key := axis_fault(array, wanted):
                yield key, array.reshape(wanted)
        if isinstance(result, tuple) and 0 < len(result) <= MAX_PARTS:
            yield from (("form.several", part) for part in result)
            pieces = [piece.ravel() for piece in map(numbers_in, result) if piece is not None]
            if len(pieces) == len(result):
                yield "form.pieces", np.concatenate(pieces)

    def _without_index(result: Any) -> Any:
        """Return a Series as the list of its values, and anything else as it is."""
        is_series = is_table(result) and result.ndim == 1
        return result.tolist() if is_series else result

    def _items_given(result: object, is_dict: bool) -> dict[Any, Any]:
        """Return the items of a result by their keys or positions. Any sequence will do for a tuple."""
        result = _without_index(result)
        if is_dict:
            return result if isinstance(result, dict) else {None: result}
        is_sequence = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim > 0)
        return dict(enumerate(result)) if is_sequence else {None: result}

    # ----------------------------------------
    # The kinds of example that suit any subject. Each raises `Failure` if the function gets it wrong.

    import dataclasses

    def selfcheck_equal(function: Answer, *args: Any, expected: Any, hint: str = "", tolerance: float = TOLERANCE) -> None:
        """The result must match `expected`, as the grader judges that. `hint` describes the example."""
        require_match(ExampleCall(function, args, hint), expected, tolerance)

    def selfcheck_label(function: Answer, matrix: Any, expected: str, hint: str = "") -> None:
        """The result must be exactly the expected string."""
        selfcheck_equal(function, matrix, expected=expected, hint=hint)

    def selfcheck_bars(function: Answer, *args: Any, barred: list[str], indirect: bool = False) -> None:
        """It must call no barred function or package; with `indirect`, not through a library either."""
        task = dataclasses.replace(NOTEBOOK.task, barred=barred, barred_in_libraries=barred if indirect else ())
        refuse_barred_source(task)
        ExampleCall(function, args, task=task)

    # ----------------------------------------
    # Everything that we ask of IPython: to tell of each cell, to let "Run all" go on, and to show no test plots.
    #
    # An editor stops a run when the kernel reports that a cell failed. The kernel reads that from the cell's result after
    # the `post_run_cell` event, so clearing the error there lets the run go on.

    import traceback

    import matplotlib.pyplot as plt
    from IPython.core.getipython import get_ipython
    from IPython.utils.capture import capture_output

    class EndOfCell(Exception):
        """Skips the rest of a guarded cell. The reason has been printed."""

    @dataclass
    class History:
        running: str = ""  # the text of the cell
        skipped: dict[str, None] = field(default_factory=dict)  # the texts of cells that had to wait, in order
        made: dict[str, tuple[object, object]] = field(default_factory=dict)  # each exercise's function, and its cell's id
        outdated: dict[str, Any] = field(default_factory=dict)  # the error or None, if its cell last made no new answer
        handler: tuple[Any, Any] | None = None  # the editor's own, while a cell is guarded

    HISTORY = History()

    def follow_cells() -> None:
        shell: Any = get_ipython()
        if shell is None or shell.user_ns is not NOTEBOOK.names:
            return
        for event, follower in (("pre_run_cell", _before_cell), ("post_run_cell", _after_cell)):
            for earlier in [each for each in shell.events.callbacks[event] if hasattr(each, "is_self_check")]:
                shell.events.unregister(event, earlier)
            vars(follower)["is_self_check"] = True
            shell.events.register(event, follower)

    def guard_cell() -> None:
        """From here to the end of this cell, an error gives a few lines in place of a traceback, and stops no run."""
        shell: Any = get_ipython()
        if shell and not HISTORY.handler:
            HISTORY.handler = (shell.custom_exceptions, shell.CustomTB)
            shell.set_custom_exc((Exception,), _explain)

    def catch_up() -> None:
        """Run the cells above that had to wait, unseen, because this one may need what they make."""
        shell: Any = get_ipython()
        running, awaited = HISTORY.running, NOTEBOOK.awaited
        for text in list(HISTORY.skipped):
            if text == running:
                break
            HISTORY.running, NOTEBOOK.awaited = "", set()
            with contextlib.suppress(Exception), capture_output(), no_plots():
                exec(shell.transform_cell(text), NOTEBOOK.names)
                if not NOTEBOOK.awaited:
                    del HISTORY.skipped[text]
        HISTORY.running, NOTEBOOK.awaited = running, awaited

    def left_over(exercise: str) -> Failure | None:
        """Return the failure, if the last run of the exercise's cell made no answer. The kernel may hold an older one."""
        if exercise not in HISTORY.outdated:
            return None
        if error := HISTORY.outdated[exercise]:
            task = NOTEBOOK.exercises[exercise]
            lacks_quotes = type(error) is NameError and option_in(error.name, task.options) is not None
            hint = wanted_form(task) if lacks_quotes else NOTEBOOK.say("hint.cell-stopped", name=exercise)
            rows = {"row.raised": f"{type(error).__name__}: {error}", "row.hint": hint}
            return Failure(rows, NOTEBOOK.say("state.cell-stopped"))
        hint = NOTEBOOK.say("hint.gone", name=exercise)
        return misnamed(exercise) or Failure({"row.hint": hint}, NOTEBOOK.say("state.gone"))

    @contextlib.contextmanager
    def no_plots() -> Iterator[None]:
        already_open = set(plt.get_fignums())
        try:
            with capture_output(stdout=False, stderr=False, display=True):
                yield
        finally:
            for number in set(plt.get_fignums()) - already_open:
                plt.close(number)

    def _explain(_shell: object, _type: object, error: Exception, *_: object, **__: object) -> None:
        if isinstance(error, EndOfCell):
            return
        plt.close("all")
        rows = error_rows(error)
        hint = NOTEBOOK.say("hint.earlier-cell" if isinstance(error, NameError) else "hint.lesson-data")
        print(
            laid_out(
                NOTEBOOK.say("check.unfinished"),
                {"row.line": rows["row.your-line"], "row.raised": rows["row.raised"], "row.hint": hint},
            ),
            file=sys.stderr,
        )

    def _before_cell(info: Any) -> None:
        HISTORY.running = info.raw_cell

    def _after_cell(result: Any) -> None:
        shell: Any = get_ipython()
        is_guarded = HISTORY.handler is not None
        if HISTORY.handler:
            (shell.custom_exceptions, shell.CustomTB), HISTORY.handler = HISTORY.handler, None
        if NOTEBOOK.awaited:
            HISTORY.skipped[HISTORY.running] = None
        else:
            HISTORY.skipped.pop(HISTORY.running, None)
        NOTEBOOK.awaited.clear()
        if result is None or isinstance(result.error_in_exec, KeyboardInterrupt):
            return
        answered = [
            _note_value(exercise, result) if task.is_variable else _note_answer(exercise, result)
            for exercise, task in NOTEBOOK.exercises.items()
        ]
        is_placeholder = isinstance(result.error_in_exec, NotImplementedError)
        # An answer cell has shown its own error by now, and its self-check will fail in turn.
        if is_guarded or any(answered) or is_placeholder:
            result.error_before_exec = result.error_in_exec = None

    def _note_answer(exercise: str, result: Any) -> bool:
        """Was it this exercise's cell that ran?"""
        function, cell = NOTEBOOK.names.get(exercise), getattr(result.info, "cell_id", None)
        before, its_cell = HISTORY.made.get(exercise, (None, None))
        has_def = re.search(rf"^(def|class)\s+{exercise}\b", result.info.raw_cell, re.MULTILINE) is not None
        if function is not before:
            HISTORY.made[exercise] = (function, cell if has_def else None)
            HISTORY.outdated.pop(exercise, None)
            return has_def
        if not has_def and (cell is None or cell != its_cell):
            return False
        HISTORY.outdated[exercise] = result.error_before_exec or result.error_in_exec
        return True

    def _note_value(exercise: str, result: Any) -> bool:
        """Note whether the cell stopped before it set this variable, and return whether it did."""
        source = result.info.raw_cell.lstrip("\n")  # as IPython numbers its lines
        assignment = re.search(rf"^[ \t]*{exercise}\b.*?=(?!=)", source, re.MULTILINE)
        if not assignment:
            return False
        HISTORY.outdated.pop(exercise, None)
        error = result.error_before_exec or result.error_in_exec
        if not error:
            return False
        lines_run = (number for frame, number in traceback.walk_tb(error.__traceback__) if NOTEBOOK.owns(frame))
        assignment_line = 1 + source.count("\n", 0, assignment.start())
        if next(lines_run, 0) > assignment_line:
            return False
        HISTORY.outdated[exercise] = error
        return True

    # ----------------------------------------
    # Finds a common slip by undoing it. Its hint is given only if the whole self-check then passes.

    from types import CodeType, FunctionType
    from typing import NamedTuple

    class Slip(NamedTuple):
        hint: str  # a message's key. Its field `name` is the text that was replaced
        pattern: str
        replacement: str

    ARGUMENTS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"  # of a call, with brackets up to two deep
    TAKES_AN_AXIS = rf"\b(mean|std|var|sum|norm|delete|concatenate|append)\(({ARGUMENTS})\)"
    SLIPS = (
        Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()-?1(, keepdims=True)?(?=[,)])", r"\g<1>0"),
        Slip("hint.axis", r"\b(axis ?= ?|mean\(|std\(|sum\()0(?=[,)])", r"\g<1>1"),
        Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=0)"),
        Slip("hint.axis", TAKES_AN_AXIS, r"\1(*[\2], axis=1)"),
        Slip("hint.lstsq", rf"\blstsq\({ARGUMENTS}\)", r"\g<0>[0]"),
        Slip("hint.entrywise", r"(?<!\*)\*(?!\*)", "@"),
        Slip("hint.power", r"\^", "**"),
        Slip("hint.grew", r"(?<=\S), ?1\)\)", "))"),
        Slip("hint.grew", r"\.reshape\(-1, ?1\)|\[:, ?(None|np\.newaxis)\]", ""),
    )

    def proven_slip(failure: Failure, exercise: str, check_again: Callable[[], Failure | None]) -> dict[str, str]:
        """Return the rows with the line and the hint of a slip that explains the failure. They are empty if none does."""
        sources = dict(_own_sources(exercise, failure))
        attributes = sorted(set(re.findall(r"\bself\.(\w+)", "".join(sources.values()))))
        without_self = [Slip("hint.self", rf"(?<![\w.]){name}\b", f"self.{name}") for name in attributes]
        for slip in (*SLIPS, *without_self):
            for function, source in sources.items():
                for place, edited in _edits(slip, source):
                    with _running_as(function, edited) as is_replaced:
                        outcome = check_again() if is_replaced else failure
                    if outcome is None:
                        number = function.__code__.co_firstlineno + source.count("\n", 0, place.start())
                        hint = NOTEBOOK.say(slip.hint, name=place[0])
                        return {"row.your-line": quoted_line(function.__code__, number), "row.hint": hint}
                    if outcome.is_endless:  # each further try could take as long
                        del NOTEBOOK.endless[exercise]
                        return {}
        return {}

    def _own_sources(exercise: str, failure: Failure) -> Iterator[tuple[FunctionType, str]]:
        """Yield the answer or its methods, and the helpers that it called, each with its source."""
        answer = NOTEBOOK.names[exercise]
        functions = list(vars(answer).values()) if isinstance(answer, type) else [answer]
        functions += [NOTEBOOK.names.get(name) for name in sorted(failure.called) if name not in NOTEBOOK.exercises]
        for function in functions:
            if isinstance(function, FunctionType) and function.__globals__ is NOTEBOOK.names:
                with contextlib.suppress(OSError):  # it was not typed in a cell
                    yield function, textwrap.dedent(inspect.getsource(function))

    def _edits(slip: Slip, source: str) -> Iterator[tuple[re.Match[str], str]]:
        """Yield a place and the source with the slip undone: at each place alone, and then from each place to the end."""
        places = list(re.finditer(slip.pattern, source))
        for place in places:
            yield place, source[: place.start()] + place.expand(slip.replacement) + source[place.end() :]
        for place in reversed(places[:-1]):  # the last first, so that the place which is reported had to change
            yield place, source[: place.start()] + re.sub(slip.pattern, slip.replacement, source[place.start() :])

    @contextlib.contextmanager
    def _running_as(function: FunctionType, source: str) -> Iterator[bool]:
        """Give the function this source for a while, and yield whether that was possible."""
        original = function.__code__
        with contextlib.suppress(SyntaxError, ValueError, StopIteration), warnings.catch_warnings(action="ignore"):
            constants = compile(source, "<edited>", "exec").co_consts
            codes = (constant for constant in constants if isinstance(constant, CodeType))
            function.__code__ = next(code for code in codes if code.co_name == original.co_name)
        try:
            yield function.__code__ is not original
        finally:
            function.__code__ = original

    # ----------------------------------------
    # Runs an exercise's self-check: aloud in its own cell, and again in silence wherever its verdict is needed.

    import functools
    import io
    from collections.abc import Callable

    def selfcheck(exercise: str) -> Callable[..., None]:
        """Decorates the function that holds an exercise's examples, and runs it at once. A variable has none."""

        def run(examples: Examples = lambda: None) -> None:
            NOTEBOOK.checks[exercise] = [examples]
            is_variable = NOTEBOOK.exercises.get(exercise, ExerciseInfo()).is_variable
            if _passes_aloud(exercise, examples):
                print(NOTEBOOK.say("check.only-form" if is_variable else "check.passed", name=exercise))

        return run

    def as_example(kind: Callable[..., None]) -> Callable[..., None]:
        """Outside a `selfcheck`, an example joins its function's self-check, and ends the cell if it fails."""

        @functools.wraps(kind)
        def example(function: Answer, *args: Any, **options: Any) -> None:
            if NOTEBOOK.checking:
                _try_example(functools.partial(kind, function, *args, **options))
                return
            exercise = function.__name__

            def check() -> None:
                example(NOTEBOOK.names[exercise], *args, **options)

            NOTEBOOK.checks.setdefault(exercise, []).append(check)
            if not _passes_aloud(exercise, check):
                guard_cell()
                raise EndOfCell

        return example

    def obstacle(exercise: str) -> str:
        """Why the exercise does not pass as it is now, completing "gram ...". Empty if it passes."""
        if exercise not in NOTEBOOK.checks:
            return NOTEBOOK.say("state.unchecked")
        if exercise in NOTEBOOK.endless and NOTEBOOK.endless[exercise] is NOTEBOOK.names.get(exercise):
            return NOTEBOOK.say("state.endless")
        failure = _silent_failure(exercise)
        return failure.reason if failure else ""

    def survey(exercise: str) -> list[str]:
        """The outcome of each example. Empty if they cannot all be tried."""
        NOTEBOOK.outcomes = []
        try:
            return [] if _silent_failure(exercise) else NOTEBOOK.outcomes
        finally:
            NOTEBOOK.outcomes = None

    def _try_example(example: Examples) -> None:
        outcome = RIGHT
        try:
            example()
        except Failure as failure:
            if NOTEBOOK.outcomes is None or not failure.outcome or failure.is_endless:
                raise
            outcome = failure.outcome
        NOTEBOOK.examples_passed += 1
        if NOTEBOOK.outcomes is not None:
            NOTEBOOK.outcomes.append(outcome)

    def _passes_aloud(exercise: str, check: Examples) -> bool:
        failure = _failure(exercise, check)
        if not failure:
            return True
        for earlier in NOTEBOOK.before(exercise):
            if earlier in failure.called and (reason := obstacle(earlier)):
                first = NOTEBOOK.say("hint.earlier-first", name=earlier, state=reason)
                failure.rows |= {"row.hint": "", "row.first": first}
                break
        else:
            _add_cause(exercise, failure)
        sys.stdout.flush()  # the student's own prints come first
        print(laid_out(NOTEBOOK.say("check.not-passed", name=exercise), failure.rows), file=sys.stderr)
        return False

    def _add_cause(exercise: str, failure: Failure) -> None:
        """Name the known mistake that does the same on every example, or else a slip without which they all pass."""
        if not failure.outcome or failure.is_endless:
            return
        mistakes = NOTEBOOK.exercises.get(exercise, ExerciseInfo()).mistakes
        if mistakes and CAUSE not in failure.rows and (words := known_mistake(mistakes, survey(exercise))):
            failure.rows |= {"row.hint": "", "row.note": "", CAUSE: words}
        elif slip := proven_slip(failure, exercise, functools.partial(_silent_failure, exercise)):
            if slip["row.your-line"] != failure.rows["row.your-line"]:
                failure.rows.pop("row.raised", None)  # it arose further on, and is only a consequence
            failure.rows |= slip | {"row.note": ""}

    def _variable_failure(name: str, task: ExerciseInfo) -> Failure | None:
        if name not in NOTEBOOK.names:
            hint = NOTEBOOK.say("hint.unset", name=name)
            return Failure({"row.hint": hint}, NOTEBOOK.say("state.unwritten"))
        value = NOTEBOOK.names[name]
        if (option_in(value, task.options) if task.options else number_in(value)) is not None:
            return None
        problem = NOTEBOOK.say("problem.value", name=name, value=shown(value))
        return Failure({"row.problem": problem, "row.hint": wanted_form(task)})

    def _silent_failure(exercise: str) -> Failure | None:
        with contextlib.redirect_stdout(io.StringIO()):
            return next(filter(None, (_failure(exercise, check) for check in NOTEBOOK.checks.get(exercise, ()))), None)

    def _failure(exercise: str, check: Examples) -> Failure | None:
        function = NOTEBOOK.names.get(exercise)
        if outdated := left_over(exercise):
            return outdated
        if (task := NOTEBOOK.exercises.get(exercise, ExerciseInfo())).is_variable:
            return _variable_failure(exercise, task)
        if not callable(function):
            hint = NOTEBOOK.say("hint.undefined", name=exercise)
            return misnamed(exercise) or Failure({"row.hint": hint}, NOTEBOOK.say("state.undefined"))
        NOTEBOOK.checking, NOTEBOOK.examples_passed = exercise, 0
        NOTEBOOK.endless.pop(exercise, None)
        try:
            refuse_barred_source(NOTEBOOK.task)
            with no_plots():
                check()
        except Failure as failure:
            if failure.is_endless:
                NOTEBOOK.endless[exercise] = function
            return failure
        except Exception as error:  # a result so unusual that comparing it fails
            return Failure({"row.problem": NOTEBOOK.say("problem.unreadable", error=f"{error!r}")})
        finally:
            NOTEBOOK.checking = ""
        return None

    # ----------------------------------------
    # The list at the end of a notebook: what passes, and what is still to do.

    import json
    import os
    from pathlib import Path

    DONE, TO_DO, UNKNOWN = "progress.done", "progress.to-do", "progress.unknown"

    def show_progress() -> None:
        path = _saved_file()
        texts = _saved_texts(path)
        rows = [_exercise_row(number, exercise) for number, exercise in enumerate(NOTEBOOK.exercises, 1)]
        rows += [_question_row(title, texts.get(tag)) for tag, title in NOTEBOOK.questions.items()]
        width = 2 + max(len(NOTEBOOK.say(each)) for each in (DONE, TO_DO, UNKNOWN))
        for state, text in rows:
            print(f"{NOTEBOOK.say(state):<{width}}{text}")
        done = sum(state == DONE for state, _ in rows)
        print()
        print(NOTEBOOK.say("progress.total", done=done, all=len(rows)))
        if texts and NOTEBOOK.questions:
            print(NOTEBOOK.say("progress.saved", file=path.name))

    def _exercise_row(number: int, exercise: str) -> tuple[str, str]:
        reason = obstacle(exercise)
        state = reason or NOTEBOOK.say("state.passes")
        return TO_DO if reason else DONE, NOTEBOOK.say("progress.exercise", number=number, name=exercise, state=state)

    def _question_row(title: str, text: str | None) -> tuple[str, str]:
        if text is None:
            return UNKNOWN, NOTEBOOK.say("progress.unseen", title=title)
        if not text.replace(NOTEBOOK.say("placeholder.answer"), "").strip():
            return TO_DO, NOTEBOOK.say("progress.unanswered", title=title)
        return DONE, NOTEBOOK.say("progress.answered", title=title)

    def _saved_file() -> Path:
        """A kernel cannot see text cells, so they are read from the file that VS Code or JupyterLab names."""
        named = NOTEBOOK.names.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
        path = Path(named or NOTEBOOK.file_name)
        return path if path.is_absolute() else Path(path.name)  # a kernel starts in its notebook's folder

    def _saved_texts(path: Path) -> dict[str, str]:
        """Each cell's text by its id. Empty if there is no such file, as in Colab."""
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except (OSError, ValueError, KeyError):
            return {}
        texts: dict[str, str] = {}
        for cell in cells:
            tag = cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") or cell.get("id")
            texts[tag] = texts.get(tag, "") + "".join(cell.get("source", ""))
        return texts

    # ----------------------------------------
    # Lets a cell of the lesson wait for the exercises that it uses.

    def exercises_pass(*exercises: str) -> bool:
        """Do their self-checks all pass? Says which do not."""
        guard_cell()
        obstacles = {exercise: reason for exercise in exercises if (reason := obstacle(exercise))}
        for exercise, reason in obstacles.items():
            if exercise not in NOTEBOOK.awaited:
                NOTEBOOK.awaited.add(exercise)
                print(NOTEBOOK.say("check.waiting", number=len(NOTEBOOK.before(exercise)) + 1, name=exercise, state=reason))
        if HISTORY.running and not obstacles:
            catch_up()
        return not obstacles

    def wait_for(*exercises: str) -> None:
        """Skip the rest of the cell unless their self-checks all pass."""
        if not exercises_pass(*exercises):
            raise EndOfCell

    # ----------------------------------------
    # What the set-up cell runs: it gives the notebook the names that its other cells use.

    def install(names: dict[str, Any], kinds: list[Callable[..., None]], lesson: dict[str, Any]) -> None:
        NOTEBOOK.names, NOTEBOOK.file_name = names, lesson["file_name"]
        NOTEBOOK.exercises = {name: ExerciseInfo(**task) for name, task in lesson["exercises"].items()}
        NOTEBOOK.questions, NOTEBOOK.words = lesson["questions"], lesson["words"]
        NOTEBOOK.checks = names.setdefault("_selfchecks", {})  # so that running the set-up again forgets none
        for tool in (selfcheck, exercises_pass, wait_for, show_progress, *map(as_example, kinds)):
            names[tool.__name__] = tool
        names["_survey"] = survey  # for `olsgrade release`
        follow_cells()
        print(NOTEBOOK.say("check.set-up"))

    # ----------------------------------------
    # The kinds of example that are about least squares. A lesson that calls one gets this file's code.

    from numpy.typing import ArrayLike, NDArray

    def selfcheck_singular(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
        """The result must be inf, or a number from 1e14 up."""
        require_numbers(
            ExampleCall(function, [matrix], hint), (), lambda got: got.real >= 1e14, NOTEBOOK.say("expected.infinite")
        )

    def selfcheck_null(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
        """The result must have length 1, and the matrix must send it to zero."""
        call, X = ExampleCall(function, [matrix], hint), np.asarray(matrix)

        def is_null(v: NDArray[Any]) -> bool:
            return bool(abs(X @ v).max() < 1e-9 * abs(X).max() * np.linalg.norm(v))

        try:
            expected = NOTEBOOK.say("expected.null-vector")
            require_numbers(call, X.shape[1:], lambda v: is_null(v) and abs(np.linalg.norm(v) - 1) < 1e-9, expected)
        except Failure as failure:
            v = numbers_in(call.result)
            if v is not None and v.shape == X.shape[1:]:
                failure.outcome = outcome_of(abs(v))  # a library is free to choose the signs
                failure.rows["row.problem"] = NOTEBOOK.say(
                    "expected.not-null", product=shown(X @ v), length=f"{np.linalg.norm(v):.11g}"
                )
                failure.rows |= {"row.hint": NOTEBOOK.say("expected.length-1")} if is_null(v) else {}
            raise

    def selfcheck_stable(
        function: Answer, matrix: ArrayLike, target: ArrayLike, expected: ArrayLike, tolerance: float, hint: str = ""
    ) -> None:
        """The fit must match `expected`, on columns so close that the normal equations lose too many digits."""
        call = ExampleCall(function, [matrix, target], hint, may_raise=True)
        try:
            if call.raised:
                raise call.failure(error_rows(call.raised))
            require_match(call, expected, tolerance)
        except Failure as failure:
            gram = np.transpose(matrix) @ np.asarray(matrix)
            arrays = (value for value in call.watch.handed_on if isinstance(value, np.ndarray) and value.dtype == float)
            uses_gram = any(array.shape == gram.shape and np.allclose(array, gram, atol=0) for array in arrays)
            if uses_gram and NOTEBOOK.examples_passed:
                failure.rows["row.hint"] = NOTEBOOK.say("hint.normal-equations")
            raise

    def selfcheck_refuses(function: Answer, *args: Any, hint: str = "") -> None:
        """The call must raise LinAlgError."""
        call = ExampleCall(function, args, hint, may_raise=True)
        error, expected = call.raised, {"row.expected": NOTEBOOK.say("expected.refusal")}
        if isinstance(error, np.linalg.LinAlgError):
            return
        if error and is_deliberate(error):
            cause = {"row.hint": "", CAUSE: NOTEBOOK.say("form.other-exception", kind="LinAlgError")}
            raise call.failure(error_rows(error) | cause)
        if error:
            raise call.failure(error_rows(error) | expected)
        rows = {"row.returned": shown(call.result)} | expected
        if numbers_in(call.result) is None:
            rows[CAUSE] = NOTEBOOK.say("form.no-exception", kind="LinAlgError")
        raise call.failure(rows)

    def selfcheck_one_of(function: Answer, matrix: ArrayLike, choices: list[set[int]], hint: str = "") -> None:
        """The result must hold the indices of one of the choices, once each and in any order."""
        in_order = [sorted(each) for each in choices]

        def is_choice(got: NDArray[Any]) -> bool:
            return got.dtype != bool and np.sort(got).tolist() in in_order

        expected = functools.reduce(
            lambda one, other: NOTEBOOK.say("expected.or", one=one, other=other), map(str, in_order)
        )
        require_numbers(ExampleCall(function, [matrix], hint), None, is_choice, expected)

    install(names, [selfcheck_equal, selfcheck_label, selfcheck_bars, selfcheck_singular, selfcheck_null, selfcheck_stable, selfcheck_refuses, selfcheck_one_of], lesson)

type(_self_checks)(_self_checks.__code__, {"__builtins__": __builtins__})(globals())
# Version 7f75124f
# endregion The self-checks
