BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('091d9ec5ba5448d086e1c130602dedfc','closed-form',NULL,'ols');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('a9026ed3e3f84bc6b3edfa4d1e04dc5d','design_matrix','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('815c68f3e4394243bbf957104cfbbcf3','gram','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('674ea994c61e40ae9b37be3180a808f9','inverse_2x2','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('3ca35e41433d4116abfbb9da5a7e976d','gram_inverse','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('24a28816f1174860a8bc2ca753a85623','moment_vector','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('8bbb7793e9504cd79ad2818ffe549f11','fit_ols','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('6fe12c970daf4ed099a20973125f2902','sse','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('c383b6a6f24a4fda8c83b3e33dfd4eb5','written_true_line','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('28d377818d0d46318b4fcdef665267d1','plot_fit','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('4b51accdb31d45048fb8059af4a4d4e5','written_equal_orders','12dfee8ce78949fdaf46eb3fe50c0874','SolutionCell');
INSERT INTO "base_cell" VALUES('9403b2cb734a49549bb5e509d86ab376','check_design_matrix','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('885627a1aa9f406dae813c480e20a40d','check_gram','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('0638eba7c6f34525b5c722ec6a62ccb4','check_inverse_2x2','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('02dac4f662194dae8e45f53256d5ac85','check_gram_inverse','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('481256cd24e64369b1fb1b81bd257c9e','check_moment_vector','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('0429fd3f6c3b425fab3dd6b33a11aae7','check_fit_ols','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('e54bcbd0e8fa4a338d0996c5ab50d8b2','check_sse','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('03f8123ebcb843b088476206d36ac840','written_true_line','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('f2a38cce8d2146d1b8c098529cea1f8c','check_plot_fit','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
INSERT INTO "base_cell" VALUES('12c0e63318f94ede9d965bf56bb6fd8b','written_equal_orders','12dfee8ce78949fdaf46eb3fe50c0874','GradeCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('395c7ff490774777afec1dbcda7a2cd2','c6c31bae59e04069b0fac4dfd4d28ddb','a9026ed3e3f84bc6b3edfa4d1e04dc5d',NULL,NULL);
INSERT INTO "comment" VALUES('acb181687e48414babebe98df086be46','c6c31bae59e04069b0fac4dfd4d28ddb','815c68f3e4394243bbf957104cfbbcf3',NULL,NULL);
INSERT INTO "comment" VALUES('7f8cdfef2e014c24a652ff5ceb30d65a','c6c31bae59e04069b0fac4dfd4d28ddb','674ea994c61e40ae9b37be3180a808f9',NULL,NULL);
INSERT INTO "comment" VALUES('e45c068f7b1d4c5e91303e6db2e14ab5','c6c31bae59e04069b0fac4dfd4d28ddb','3ca35e41433d4116abfbb9da5a7e976d',NULL,NULL);
INSERT INTO "comment" VALUES('f7c79ae0f8cc42d99f1a0ee0c4845e60','c6c31bae59e04069b0fac4dfd4d28ddb','24a28816f1174860a8bc2ca753a85623',NULL,NULL);
INSERT INTO "comment" VALUES('677a6e654a40427c9a8379bf304b035c','c6c31bae59e04069b0fac4dfd4d28ddb','8bbb7793e9504cd79ad2818ffe549f11',NULL,NULL);
INSERT INTO "comment" VALUES('6f153208fd8b4c5595458138cd69fee8','c6c31bae59e04069b0fac4dfd4d28ddb','6fe12c970daf4ed099a20973125f2902',NULL,NULL);
INSERT INTO "comment" VALUES('a0fab61dfd9a4c01b64a02f905c3b7b8','c6c31bae59e04069b0fac4dfd4d28ddb','c383b6a6f24a4fda8c83b3e33dfd4eb5',NULL,NULL);
INSERT INTO "comment" VALUES('bafd753805704c35a6cd74a853e6291d','c6c31bae59e04069b0fac4dfd4d28ddb','28d377818d0d46318b4fcdef665267d1',NULL,NULL);
INSERT INTO "comment" VALUES('b99c3b0ac3e140df83658ac387c3c3bf','c6c31bae59e04069b0fac4dfd4d28ddb','4b51accdb31d45048fb8059af4a4d4e5',NULL,NULL);
INSERT INTO "comment" VALUES('0ff95cf67704423ea604bd8d31ad573c','66e3b837dc6c478ba175d303277f4d7d','a9026ed3e3f84bc6b3edfa4d1e04dc5d',NULL,NULL);
INSERT INTO "comment" VALUES('1ad03d852c524ea0b3c5fb16df124d89','66e3b837dc6c478ba175d303277f4d7d','815c68f3e4394243bbf957104cfbbcf3',NULL,NULL);
INSERT INTO "comment" VALUES('ea4a3bc5774e45f4b63711b66bfdfb41','66e3b837dc6c478ba175d303277f4d7d','674ea994c61e40ae9b37be3180a808f9',NULL,NULL);
INSERT INTO "comment" VALUES('49a6bc9facb144b5b14039bb28f632eb','66e3b837dc6c478ba175d303277f4d7d','3ca35e41433d4116abfbb9da5a7e976d',NULL,NULL);
INSERT INTO "comment" VALUES('4b235e34bf8c4881bdab1a164e80fde1','66e3b837dc6c478ba175d303277f4d7d','24a28816f1174860a8bc2ca753a85623',NULL,NULL);
INSERT INTO "comment" VALUES('acee2c4aea054d1595124a355f5d2acd','66e3b837dc6c478ba175d303277f4d7d','8bbb7793e9504cd79ad2818ffe549f11',NULL,NULL);
INSERT INTO "comment" VALUES('7b3f9fe13e764584bd44cee537b004a0','66e3b837dc6c478ba175d303277f4d7d','6fe12c970daf4ed099a20973125f2902',NULL,NULL);
INSERT INTO "comment" VALUES('bb1e5f75de934e1e8a29e218e8839f27','66e3b837dc6c478ba175d303277f4d7d','c383b6a6f24a4fda8c83b3e33dfd4eb5',NULL,NULL);
INSERT INTO "comment" VALUES('4fa338097c4144059df363211eb44c7c','66e3b837dc6c478ba175d303277f4d7d','28d377818d0d46318b4fcdef665267d1',NULL,NULL);
INSERT INTO "comment" VALUES('37db000244e945189c559dd825dfc7f8','66e3b837dc6c478ba175d303277f4d7d','4b51accdb31d45048fb8059af4a4d4e5',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('ols');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('ac646ad04a214c99a18795cbc488e634','c6c31bae59e04069b0fac4dfd4d28ddb','9403b2cb734a49549bb5e509d86ab376',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('144aab5861ac4a94b39f05ced9c55e6f','c6c31bae59e04069b0fac4dfd4d28ddb','885627a1aa9f406dae813c480e20a40d',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7d61da298c2d4e65b6ce06f653f6056a','c6c31bae59e04069b0fac4dfd4d28ddb','0638eba7c6f34525b5c722ec6a62ccb4',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('bb3b5d2221c545c2b669e2c977b291e6','c6c31bae59e04069b0fac4dfd4d28ddb','02dac4f662194dae8e45f53256d5ac85',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1897ac2d829d4caab2ba4cee50bec472','c6c31bae59e04069b0fac4dfd4d28ddb','481256cd24e64369b1fb1b81bd257c9e',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('645176f3306d49e1ad4e27edad211e2f','c6c31bae59e04069b0fac4dfd4d28ddb','0429fd3f6c3b425fab3dd6b33a11aae7',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9ac7be3805ca44e98a6c694b4eac61c2','c6c31bae59e04069b0fac4dfd4d28ddb','e54bcbd0e8fa4a338d0996c5ab50d8b2',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('8a3e7b566a604f2a9848b9167bd3e9d5','c6c31bae59e04069b0fac4dfd4d28ddb','03f8123ebcb843b088476206d36ac840',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('716e2070140e431faef159819d9b26f2','c6c31bae59e04069b0fac4dfd4d28ddb','f2a38cce8d2146d1b8c098529cea1f8c',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1316acd40cb54812aae3c9bcc911dce4','c6c31bae59e04069b0fac4dfd4d28ddb','12c0e63318f94ede9d965bf56bb6fd8b',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('6541ce4e52534de3b857c0f27e859862','66e3b837dc6c478ba175d303277f4d7d','9403b2cb734a49549bb5e509d86ab376',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('8bd3370d74644a7daf8fa73bcbe4a860','66e3b837dc6c478ba175d303277f4d7d','885627a1aa9f406dae813c480e20a40d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9d9d2b46ed8047fba9e7e27a93c3e0aa','66e3b837dc6c478ba175d303277f4d7d','0638eba7c6f34525b5c722ec6a62ccb4',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('2f82c9d74235408f977f978ee90e4ba5','66e3b837dc6c478ba175d303277f4d7d','02dac4f662194dae8e45f53256d5ac85',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('254350cbd4a34eb3801e0ed88f62737a','66e3b837dc6c478ba175d303277f4d7d','481256cd24e64369b1fb1b81bd257c9e',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7f03aa3818e34f45a14cc57e83f65b32','66e3b837dc6c478ba175d303277f4d7d','0429fd3f6c3b425fab3dd6b33a11aae7',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('d1138491544648cda2abb39f3de3ecee','66e3b837dc6c478ba175d303277f4d7d','e54bcbd0e8fa4a338d0996c5ab50d8b2',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('62464274995142a0a5db8facd3a9d6e1','66e3b837dc6c478ba175d303277f4d7d','03f8123ebcb843b088476206d36ac840',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('c0261a2494cf4aab8d0794fd9ddf8720','66e3b837dc6c478ba175d303277f4d7d','f2a38cce8d2146d1b8c098529cea1f8c',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('af321365f322423d866e326c0a9fdf3d','66e3b837dc6c478ba175d303277f4d7d','12c0e63318f94ede9d965bf56bb6fd8b',NULL,NULL,NULL,1);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('9403b2cb734a49549bb5e509d86ab376',3.0,'code');
INSERT INTO "grade_cells" VALUES('885627a1aa9f406dae813c480e20a40d',3.0,'code');
INSERT INTO "grade_cells" VALUES('0638eba7c6f34525b5c722ec6a62ccb4',3.0,'code');
INSERT INTO "grade_cells" VALUES('02dac4f662194dae8e45f53256d5ac85',4.0,'code');
INSERT INTO "grade_cells" VALUES('481256cd24e64369b1fb1b81bd257c9e',3.0,'code');
INSERT INTO "grade_cells" VALUES('0429fd3f6c3b425fab3dd6b33a11aae7',5.0,'code');
INSERT INTO "grade_cells" VALUES('e54bcbd0e8fa4a338d0996c5ab50d8b2',3.0,'code');
INSERT INTO "grade_cells" VALUES('03f8123ebcb843b088476206d36ac840',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('f2a38cce8d2146d1b8c098529cea1f8c',4.0,'code');
INSERT INTO "grade_cells" VALUES('12c0e63318f94ede9d965bf56bb6fd8b',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('12dfee8ce78949fdaf46eb3fe50c0874','closed-form','091d9ec5ba5448d086e1c130602dedfc','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE olsgrade_synced_v1 (
	notebook_id VARCHAR(32) NOT NULL, 
	record VARCHAR, 
	work VARCHAR, 
	stale JSON, 
	PRIMARY KEY (notebook_id)
);
INSERT INTO "olsgrade_synced_v1" VALUES('c6c31bae59e04069b0fac4dfd4d28ddb','6f7cd4eda6d6e86dcb12fcdb2b92de483b289fa2f9332aa3b9e47bbfadb6398a','ade96d8a722ad25c772d821519b43729909ecedcbc5ccb28d737859b665d5bfb','{}');
INSERT INTO "olsgrade_synced_v1" VALUES('66e3b837dc6c478ba175d303277f4d7d','5b9adf0bc78e18d571e8f0c6ec5b2f472bcf9b685f9a79b8862dd9875635a07f','9e8d2e69fe47fef17918354366fae5a41d2c71a8e4345e32570ea464e4d1cd9c','{}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('a9026ed3e3f84bc6b3edfa4d1e04dc5d');
INSERT INTO "solution_cells" VALUES('815c68f3e4394243bbf957104cfbbcf3');
INSERT INTO "solution_cells" VALUES('674ea994c61e40ae9b37be3180a808f9');
INSERT INTO "solution_cells" VALUES('3ca35e41433d4116abfbb9da5a7e976d');
INSERT INTO "solution_cells" VALUES('24a28816f1174860a8bc2ca753a85623');
INSERT INTO "solution_cells" VALUES('8bbb7793e9504cd79ad2818ffe549f11');
INSERT INTO "solution_cells" VALUES('6fe12c970daf4ed099a20973125f2902');
INSERT INTO "solution_cells" VALUES('c383b6a6f24a4fda8c83b3e33dfd4eb5');
INSERT INTO "solution_cells" VALUES('28d377818d0d46318b4fcdef665267d1');
INSERT INTO "solution_cells" VALUES('4b51accdb31d45048fb8059af4a4d4e5');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('9df11363c821474c9bcce95f897f2ef9','setup','code',1,'import matplotlib.pyplot as plt
import numpy as np','1a37dece3fba87e1ab3b872ea4a5d925','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('b2dffc4e6f4e4790904cb034a02e6d5e','self_check_tools','code',1,'# Tools for the self-checks. Run this cell; you do not need to read it.
def selfcheck_run(function, args, hint, catch=()):
    """Call function on copies of args. Return its result, and a way to complain about it."""
    args = [np.array(a, dtype=float) if isinstance(a, list) else a for a in args]
    copies = [a.copy() if isinstance(a, np.ndarray) else a for a in args]
    shown = [f"np.array({a.tolist()})" if isinstance(a, np.ndarray) else repr(a) for a in args]

    def complaint(problem, hint=hint):
        call = f"{function.__name__}({'', ''.join(shown)})"
        return AssertionError(f"{call}\n{problem}\nHint: {hint}")

    try:
        result = function(*copies)
    except NotImplementedError:
        raise AssertionError("This function, or one that it calls, is not written yet.") from None
    except catch as error:
        result = error
    except Exception as error:
        raise complaint(f"raised {error!r}") from error
    if result is None:
        raise complaint("returned None.", "Does every path end in a return statement?")
    if not all(np.array_equal(a, copy) for a, copy in zip(args, copies, strict=True)):
        raise complaint("changed an argument.", "Work on a copy. A slice or alias is not one.")
    return result, complaint


def selfcheck_numbers(function, args, shape, hint):
    """Like selfcheck_run, for a result that must be numbers of the given shape."""
    result, complaint = selfcheck_run(function, args, hint)
    try:
        numbers = np.asarray(result) * 1.0
    except (TypeError, ValueError):
        raise complaint(f"returned {result!r}, which is not a number or an array.") from None
    if np.shape(numbers) != shape:
        raise complaint(f"returned shape {np.shape(numbers)}, expected shape {shape}.")
    return np.asarray(numbers), complaint


def selfcheck_equal(function, *args, expected, hint, tolerance=1e-9):
    """The result must match expected, to a tolerance relative to its largest entry."""
    expected = np.array(expected, dtype=float)
    got, complaint = selfcheck_numbers(function, args, expected.shape, hint)
    if not np.all(abs(got - expected) <= tolerance * (abs(expected).max() or 1)):
        raise complaint(f"returned {got.tolist()}\nexpected {expected.tolist()}")


def selfcheck_bars(function, *args, barred):
    """On this one example, the function must call nothing that is barred."""
    import sys

    def library(frame):
        name = frame.f_globals.get("__name__", "").split(".")[0]
        return name if name in ("numpy", "sklearn") else None

    def watch(frame, event, _):
        if event == "call" and library(frame) and not library(frame.f_back):
            called.update([library(frame), frame.f_code.co_name])

    called, previous = set(), sys.getprofile()
    sys.setprofile(watch)
    try:
        selfcheck_run(function, args, "See the task above.")
    finally:
        sys.setprofile(previous)
    for name in barred:
        assert name not in called, f"The values are right, but {name} is barred in this exercise."


def selfcheck_drawn(ax):
    """The points and the lines on ax, in data coordinates. Each line is (vertices, endless)."""
    points, lines = [np.empty((0, 2))], []
    for line in ax.lines:
        xy = (line.get_transform() - ax.transData).transform(line.get_xydata())
        if line.get_visible() and str(line.get_marker()).strip().lower() not in ("none", ""):
            points.append(xy)
        if line.get_visible() and line.get_linestyle() != "None":
            lines.append((xy, type(line).__name__.endswith("AxLine")))
    for group in ax.collections:
        if group.get_visible() and hasattr(group, "get_segments"):
            lines += [(xy, False) for xy in group.get_segments()]
        elif group.get_visible():
            points.append(np.asarray(group.get_offsets()))
    return np.vstack(points), [(xy, endless) for xy, endless in lines if len(xy) > 1]


def selfcheck_plot(function, x, y, b, b_true):
    """The Axes that comes back must hold everything that the task lists."""
    already_open = set(plt.get_fignums())
    try:
        used = [plt.figure()]
        for _ in range(2):
            ax, complaint = selfcheck_run(function, [x, y, b, b_true], "See the list in the task.")
            if not isinstance(ax, plt.Axes):
                raise complaint(f"returned a {type(ax).__name__}.", "Return the Axes you drew on.")
            if ax.figure in used:
                raise complaint("drew in an existing figure.", "Start a new one on every call.")
            used.append(ax.figure)
        points, lines = selfcheck_drawn(ax)
        if not all(np.isclose(points, xy).all(axis=1).any() for xy in np.transpose([x, y])):
            raise complaint("does not show every observation.", "Draw each (x, y) as a marker.")
        for name, (intercept, slope) in {"b": b, "b_true": b_true}.items():
            reach = [
                end for xy, endless in lines if np.allclose(xy[:, 1], intercept + slope * xy[:, 0])
                for end in ([-np.inf, np.inf] if endless else xy[:, 0])
            ]
            if not reach:
                raise complaint(f"has no line for {name}.", "The intercept comes first.")
            if min(reach) > min(x) + 1e-6 or max(reach) < max(x) - 1e-6:
                raise complaint(f"stops the line for {name} short.", "Span min(x) to max(x).")
        for name, axis, values in [("x", ax.xaxis, x), ("y", ax.yaxis, y)]:
            low, high = sorted(axis.get_view_interval())
            if low > min(values) + 1e-6 or high < max(values) - 1e-6:
                raise complaint("leaves observations out of view.", f"Widen the {name} limits.")
            shared_label = getattr(ax.figure, f"get_sup{name}label", str)()
            if not (axis.get_label_text() + shared_label).strip():
                raise complaint(f"has no label on the {name} axis.", "Label both axes.")
        if not any(key.get_texts() for key in ax.figure.findobj(plt.matplotlib.legend.Legend)):
            raise complaint("has no legend entries.", "Label what you draw, then add a legend.")
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)','45459e801913131bb0d758b2e7852c9c','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('1c3dc57611c5456eaf177f16cd9b4292','plot_style','code',1,'# Colours that stay distinct for colour-blind readers (the Okabe-Ito palette).
plt.rcParams.update({
    "axes.prop_cycle": plt.cycler(
        color=["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
    ),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.figsize": (7, 4.2),
})','e5153ab944e3c4f5acf116d5d2b70d25','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('cf186c6569274c86b360f06b65b0541a','coffee_data','code',1,'true_coefficients = np.array([0.50, 0.15])

coffee_rng = np.random.default_rng(42)
totals = np.sort(coffee_rng.uniform(3, 25, size=50))
noise = coffee_rng.normal(0, 0.30, size=50)
tips = np.maximum(true_coefficients[0] + true_coefficients[1] * totals + noise, 0)

plt.figure()
plt.scatter(totals, tips)
plt.gca().set(xlabel="Order total (dollars)", ylabel="Tip (dollars)", title="Fifty receipts")
plt.show()','c63c89a3bfc8ede06c434c5229d5fe35','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('5c0e61c670624201bc28f25453be4ae5','design_matrix','code',0,'def design_matrix(x):
    """Put a column of ones in front of the features.

    x: shape (m,) or (m, k). Returns shape (m, 2) or (m, k + 1).

    Example: x = [4, 7] gives [[1, 4], [1, 7]].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','920d2986152805bb28580e8a59bfbdc6','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('98d352b836bb4d399727069bedca9db3','check_design_matrix','code',1,'# Self-check for design_matrix. Run this cell, or open it to read the examples.
selfcheck_equal(
    design_matrix, [2.5, -1.2, 0.1],
    expected=[[1, 2.5], [1, -1.2], [1, 0.1]],
    hint="One row per observation: first a 1, then the feature, with its "
    "decimals and in its order.",
)
selfcheck_equal(
    design_matrix, [[2, 3], [7, 5], [4, 9]],
    expected=[[1, 2, 3], [1, 7, 5], [1, 4, 9]],
    hint="With several features, each keeps its own column and there is one column of ones.",
)
selfcheck_equal(
    design_matrix, [[2, 5, 3]],
    expected=[[1, 2, 5, 3]],
    hint="This is one observation of three features. Rows are always observations.",
)
selfcheck_equal(
    design_matrix, np.array([3, 1, 2]),
    expected=[[1, 3], [1, 1], [1, 2]],
    hint="x may hold integers.",
)
selfcheck_equal(
    design_matrix, [[1], [1]],
    expected=[[1, 1], [1, 1]],
    hint="Add the column of ones even when a feature is all ones itself.",
)
selfcheck_equal(
    design_matrix, [3.25e-6],
    expected=[[1, 3.25e-6]],
    hint="A single, tiny observation still makes a row. Do not round or squeeze.",
)
print("design_matrix: self-check passed.")','1a637b18e983db9a7af4062cf532d682','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('c176820de0744bb6b517e59846b6b8e2','coffee_design','code',1,'X_coffee = np.asarray(design_matrix(totals))
print("Shape:", X_coffee.shape)
print("First three rows:", X_coffee[:3].round(2), sep="\n")','fde636ca4b5e41ec83d24863806a81b6','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('e7820c0ca38840339598adda0f9b3d02','gram','code',0,'def gram(X):
    """Compute the Gram matrix of the columns of X.

    X: shape (m, n). Returns shape (n, n).

    Example: X = [[1, 2], [1, 3]] gives [[2, 5], [5, 13]].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','f11ac6cd9a9afea3df67dc457bf7a96a','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('8f5b02a03aac48c9845dd6158cd5d6f1','check_gram','code',1,'# Self-check for gram. Run this cell, or open it to read the examples.
selfcheck_equal(
    gram, [[2, 1], [0.1, 3], [-1, 4]],
    expected=[[5.01, -1.7], [-1.7, 26]],
    hint="Entry (j, k) is the dot product of columns j and k as they are, so "
    "the result is n by n.",
)
selfcheck_equal(
    gram, [[1, 2], [3, 4]],
    expected=[[10, 14], [14, 20]],
    hint="For a square X both orders of the product have the same shape. Which pairs the columns?",
)
selfcheck_equal(
    gram, [[1, 2, 0], [3, -1, 2]],
    expected=[[10, -1, 6], [-1, 5, -2], [6, -2, 4]],
    hint="The result is n by n, also when X has more columns than rows.",
)
selfcheck_equal(
    gram, [[3], [4]],
    expected=[[25]],
    hint="One column gives a 1 by 1 matrix, not a number.",
)
selfcheck_equal(
    gram, [[2e-6, 1e-6], [3e-6, -5e-6]],
    expected=[[1.3e-11, -1.3e-11], [-1.3e-11, 2.6e-11]],
    hint="These data are tiny, but they are not zero. Do not round, add a "
    "small constant or use a fixed threshold.",
)
print("gram: self-check passed.")','f24b2f4600c6d49be34bb7b9e446718a','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('644bb6e749074cbb9eed7702c50e5599','inverse_2x2','code',0,'def inverse_2x2(A):
    """Invert a 2 by 2 matrix by the determinant formula.

    A: shape (2, 2), invertible. Returns shape (2, 2).

    Example: A = [[2, 1], [5, 3]] gives [[3, -1], [-5, 2]].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','d922774f7cb904f670d65de0edad52ea','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('3b63b0fa11d74c728a30c990a5180f3a','check_inverse_2x2','code',1,'# Self-check for inverse_2x2. Run this cell, or open it to read the examples.
selfcheck_equal(
    inverse_2x2, [[4, 7], [2, 5]],
    expected=[[5 / 6, -7 / 6], [-1 / 3, 2 / 3]],
    hint="The diagonal entries swap places. The other two stay where they are and change sign. "
    "Then divide by the determinant.",
)
selfcheck_equal(
    inverse_2x2, [[0, 2], [3, 1.5]],
    expected=[[-0.25, 1 / 3], [0.5, 0]],
    hint="This matrix has a zero in the corner and a negative determinant. The sign matters.",
)
selfcheck_equal(
    inverse_2x2, [[3e-6, 1e-6], [2e-6, 4e-6]],
    expected=[[400000, -100000], [-200000, 300000]],
    hint="The determinant is tiny because the entries are. The matrix is still invertible.",
)
selfcheck_equal(
    inverse_2x2, [[3e6, 1e6], [2e6, 4e6]],
    expected=[[4e-7, -1e-7], [-2e-7, 3e-7]],
    hint="Large entries give a tiny inverse. Do not round it.",
)
selfcheck_bars(inverse_2x2, [[4, 7], [2, 5]], barred=["inv", "pinv", "solve", "lstsq"])
print("inverse_2x2: self-check passed.")','f17df2ad31ff6a405be79f4628d2f044','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('158b2198598e492d8d576f4f0723ebdc','coffee_inverse','code',1,'coffee_gram = np.asarray(gram(X_coffee))
coffee_inverse = np.asarray(inverse_2x2(coffee_gram))

with np.printoptions(precision=4, suppress=True):
    print("Gram matrix:", coffee_gram, sep="\n")
    print("Its inverse:", coffee_inverse, sep="\n")
    print("Their product:", coffee_gram @ coffee_inverse, sep="\n")','7ab01229da1c321245d1650f93a88140','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('7801d62a87ad445ca76b4db68e856972','gram_inverse','code',0,'def gram_inverse(X):
    """Invert the Gram matrix of X.

    X: shape (m, n), full column rank. Returns shape (n, n).

    Example: X = [[1, 0], [1, 1]] gives [[1, -1], [-1, 2]].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','2d9411ba38dcbb2eba68e0db0cbbd36d','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('3c8abe9956e44ad9af00ad9ed4078ee6','check_gram_inverse','code',1,'# Self-check for gram_inverse. Run this cell, or open it to read the examples.
selfcheck_equal(
    gram_inverse, [[2, 1], [0, 3], [-1, 1]],
    expected=[[11 / 54, -1 / 54], [-1 / 54, 5 / 54]],
    hint="Form the n by n Gram matrix, then take its matrix inverse. That is not 1 / entry.",
)
selfcheck_equal(
    gram_inverse, [[1, 2, 0], [0, 1, 1], [2, 0, 1]],
    expected=[[0.36, -0.08, -0.32], [-0.08, 0.24, -0.04], [-0.32, -0.04, 0.84]],
    hint="X may be square and may have more than two columns, where the 2 by 2 "
    "formula does not apply.",
)
selfcheck_equal(
    gram_inverse, [[3], [4]],
    expected=[[0.04]],
    hint="One column gives a 1 by 1 matrix, not a number.",
)
selfcheck_equal(
    gram_inverse, [[2e-6, 1e-6], [0, 3e-6], [-1e-6, 1e-6]],
    expected=[[11e12 / 54, -1e12 / 54], [-1e12 / 54, 5e12 / 54]],
    hint="These data are tiny, but they are not zero. Do not round, add a small constant or use a "
    "fixed threshold. Use only the X that is passed in.",
)
selfcheck_equal(
    gram_inverse, [[2e6, 0], [1e6, 1e6]],
    expected=[[2.5e-13, -2.5e-13], [-2.5e-13, 1.25e-12]],
    hint="Large entries give a tiny inverse. Do not round it.",
)
selfcheck_equal(
    gram_inverse, [[1, 1], [1, 1.0001], [1, 0.9999]],
    expected=[[5e7, -5e7], [-5e7, 5e7]], tolerance=1e-3,
    hint="These columns are nearly equal, so the true inverse is huge. Do not "
    "cut it off or damp it.",
)
print("gram_inverse: self-check passed.")','02eb4191fad933cab301b0af7f8fa5eb','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('74be2511ae80434389c0ba1ab8e0c266','moment_vector','code',0,'def moment_vector(X, y):
    """Compute the dot product of each column of X with y.

    X: shape (m, n). y: shape (m,). Returns shape (n,).

    Example: X = [[1, 2], [1, 3]] and y = [1, 2] give [3, 8].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','f0b8cbd885ce41195492656e7ce1ab10','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('724a8490971c473aab875465546c342a','check_moment_vector','code',1,'# Self-check for moment_vector. Run this cell, or open it to read the examples.
selfcheck_equal(
    moment_vector, [[2, 1], [0.1, 3], [-1, 4]], [3, -1, 2],
    expected=[3.9, 8],
    hint="One number per column: the sum, not the mean, of that column times y.",
)
selfcheck_equal(
    moment_vector, [[1, 2], [3, 4]], [5, -1],
    expected=[2, 6],
    hint="For a square X the shapes fit either way. Pair y with the columns, not the rows.",
)
selfcheck_equal(
    moment_vector, [[1, 2, -3]], [2],
    expected=[2, 4, -6],
    hint="The result has one entry per column, also when X has a single row.",
)
selfcheck_equal(
    moment_vector, [[3], [4]], [1, 2],
    expected=[11],
    hint="One column gives a vector of length 1, not a number.",
)
selfcheck_equal(
    moment_vector, [[2e-6, 1e-6], [3e-6, -5e-6]], [1e-6, 4e-6],
    expected=[1.4e-11, -1.9e-11],
    hint="These data are tiny, but they are not zero. Do not round, add a "
    "small constant or use a fixed threshold.",
)
print("moment_vector: self-check passed.")','89142e41b42dd5d9eecee251bd7578cc','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('9debb1bf89454efbb75430f1156fdce3','fit_ols','code',0,'def fit_ols(X, y):
    """Compute the least-squares coefficients.

    X: shape (m, n), full column rank. y: shape (m,). Returns shape (n,).

    Example: X = [[1, 0], [1, 1], [1, 2]] and y = [1, 3, 5] give [1, 2].
    """
    # YOUR CODE HERE
    raise NotImplementedError()','1da35bef4f380cc87e775c4aa88ed515','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('872fc28da0064e718a31dd86c04952bc','check_fit_ols','code',1,'# Self-check for fit_ols. Run this cell, or open it to read the examples.
selfcheck_equal(
    fit_ols, [[1, 2], [1, 0], [1, 3]], [4, 1, 4],
    expected=[17 / 14, 15 / 14],
    hint="One coefficient per column of X, which already has its ones. Multiply the results of "
    "steps 2 and 3 as matrices, and do not round.",
)
selfcheck_equal(
    fit_ols, [[2, 1, 0], [0, 1, 1], [1, 0, 3], [1, 2, 1]], [1, -2, 4, 0],
    expected=[127 / 83, -131 / 83, 65 / 83],
    hint="X may have more than two columns, and none of them need be a column of ones.",
)
selfcheck_equal(
    fit_ols, [[1, 2], [3, 4]], [5, 6],
    expected=[-4, 4.5],
    hint="A square X fits y exactly. Check your transposes.",
)
selfcheck_equal(
    fit_ols, [[3], [4]], [1, 2],
    expected=[0.44],
    hint="One column gives a vector of length 1, not a number.",
)
selfcheck_equal(
    fit_ols, [[2e-6, 1e-6], [0, 3e-6], [-1e-6, 1e-6]], [1e-6, 4e-6, 2e-6],
    expected=[-5 / 18, 25 / 18],
    hint="These data are tiny, but they are not zero. Do not round, add a "
    "small constant or use a fixed threshold.",
)
selfcheck_equal(
    fit_ols, [[1, 1], [1, 1.0001], [1, 0.9999]], [1, 2, 0],
    expected=[-9999, 10000], tolerance=1e-3,
    hint="These columns are nearly equal, so the true coefficients are large. Do not damp them.",
)
selfcheck_bars(fit_ols, [[1, 2], [1, 0], [1, 3]], [4, 1, 4], barred=["lstsq", "polyfit"])
print("fit_ols: self-check passed.")','af2916b6cc2701fefd8b53edc500f959','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('32bfb3d7ed7d44c3a2eacb0a7715984a','coffee_fit','code',1,'fitted_coefficients = np.asarray(fit_ols(X_coffee, tips))

print("           intercept    slope")
print("fitted {:13.3f} {:8.4f}".format(*fitted_coefficients))
print("true   {:13.3f} {:8.4f}".format(*true_coefficients))','1a3334c0a5e569395d0708538a1a4bd3','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('15460925da484eef8dac395a201366b6','sse','code',0,'def sse(X, y, b):
    """Compute the sum of squared errors of the coefficients b.

    X: shape (m, n). y: shape (m,). b: shape (n,). Returns a number.

    Example: X = [[1, 0], [1, 1]], y = [1, 5] and b = [0, 2] give 10.
    """
    # YOUR CODE HERE
    raise NotImplementedError()','b2bdd61f161ec17ac785c5e24c3db0db','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('766f469887fd49ceba49a4cd0f38fdca','check_sse','code',1,'# Self-check for sse. Run this cell, or open it to read the examples.
selfcheck_equal(
    sse, [[1, 2], [1, 0], [1, 3]], [4, 1, 2], [0.3, 1],
    expected=5.07,
    hint="Predict with the b you are given, square each of the m residuals, then add them up. No "
    "mean, half or square root.",
)
selfcheck_equal(
    sse, [[1, 2], [3, 4]], [1, -2], [2, -1],
    expected=17,
    hint="Each prediction comes from a row of X, and X need not have a column of ones.",
)
selfcheck_equal(
    sse, [[1, 2, -3]], [2], [1, 3, 1],
    expected=4,
    hint="X may have a single row and any number of columns.",
)
selfcheck_equal(
    sse, [[3], [4]], [1, 2], [-1],
    expected=52,
    hint="X may have a single column.",
)
selfcheck_equal(
    sse, [[2e-6, 1e-6], [3e-6, -5e-6]], [1e-6, 4e-6], [1, 2],
    expected=1.3e-10,
    hint="These data are tiny, but they are not zero. Do not round, add a "
    "small constant or use a fixed threshold.",
)
print("sse: self-check passed.")','5ca7332e0b2a82127c9f272b56c914e5','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('f5ec5105b9f3493f8a0c534444e6f0e2','sse_bowl','code',1,'predicted_tips = X_coffee @ fitted_coefficients
intercepts, slopes = np.linspace(0.15, 0.95, 50), np.linspace(0.115, 0.170, 50)
bowl = [[sse(X_coffee, tips, np.array([b0, b1])) for b0 in intercepts] for b1 in slopes]

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
left.vlines(totals, tips, predicted_tips, color="0.6", linewidth=1, label="residuals")
left.plot(totals, tips, "o", markersize=4, label="receipts")
left.plot(totals, predicted_tips, label="fitted line")
left.set(xlabel="Order total (dollars)", ylabel="Tip (dollars)", title="What the line misses")
left.legend()

right.clabel(right.contour(intercepts, slopes, bowl, [2.6, 3, 4, 6, 10, 18], colors="0.5"))
right.plot(*fitted_coefficients, "o", color="C1", markersize=8, label="fitted")
right.plot(*true_coefficients, "X", color="black", markersize=8, label="true")
right.set(xlabel="Intercept $b_0$", ylabel="Slope $b_1$", title="The SSE of nearby lines")
right.legend(loc="upper right", framealpha=1)
plt.show()

print(f"SSE of the fitted line: {sse(X_coffee, tips, fitted_coefficients):.3f}")
print(f"SSE of the true line:   {sse(X_coffee, tips, true_coefficients):.3f}")','ea1305bb37cf4d06c096d95ff973010d','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('ccc73f081a5940fd82f9a9e0c3175f5b','written_true_line','markdown',0,'YOUR ANSWER HERE','8950227308d558521fae8a046c73f365','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('f087ea4b2cf74c129a51f0908fa7c559','plot_fit','code',0,'def plot_fit(x, y, b, b_true):
    """Plot the observations with the fitted and the true line, in a new figure.

    x, y: shape (m,). b, b_true: shape (2,), intercept first. Returns the Axes.

    Example: x = [2, 0, 1] and b = [1, 3] give a fitted line from (0, 1) to (2, 7).
    """
    # YOUR CODE HERE
    raise NotImplementedError()','0260c0ab2ff43e0af94da7fc76527930','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('d362898f00d44025bfbc4588a5789cc4','check_plot_fit','code',1,'# Self-check for plot_fit. Run this cell, or open it to read the examples.
selfcheck_plot(plot_fit, [4, -2.5, 31.5, 9], [3, -4, 20, 1], [-1, 0.6], [0.5, 0.75])
selfcheck_plot(plot_fit, [0.3, 0.7, 0.1], [150, 90, 210], [220, -190], [200, -150])
print("plot_fit: self-check passed.")','e8948a84a89b6f79ffc57875bab26acf','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('b9e4bd3113aa486eaa650f2ec9c75f5d','coffee_plot','code',1,'coffee_axes = plot_fit(totals, tips, fitted_coefficients, true_coefficients)
coffee_axes.set(
    xlabel="Order total (dollars)",
    ylabel="Tip (dollars)",
    title="Fitted: tip = {:.3f} + {:.4f} × total".format(*fitted_coefficients),
)
plt.show()','f7140090fec912a9f5b8c651f9986d48','12dfee8ce78949fdaf46eb3fe50c0874');
INSERT INTO "source_cell" VALUES('7f7b831013274b26a3be5c265cf90c4d','written_equal_orders','markdown',0,'YOUR ANSWER HERE','3a10d8a6c6376a6002a2bb80f8fe274f','12dfee8ce78949fdaf46eb3fe50c0874');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('s001','','Student s001',NULL,NULL);
INSERT INTO "student" VALUES('s002','','Student s002',NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('01b4a4a74d4e495f8ad3c29946840629','091d9ec5ba5448d086e1c130602dedfc','s001',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('83aeabd2bb35466e8f20b032be3595e9','091d9ec5ba5448d086e1c130602dedfc','s002',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('c6c31bae59e04069b0fac4dfd4d28ddb','01b4a4a74d4e495f8ad3c29946840629','12dfee8ce78949fdaf46eb3fe50c0874',0,NULL);
INSERT INTO "submitted_notebook" VALUES('66e3b837dc6c478ba175d303277f4d7d','83aeabd2bb35466e8f20b032be3595e9','12dfee8ce78949fdaf46eb3fe50c0874',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
