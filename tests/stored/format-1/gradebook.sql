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
INSERT INTO "assignment" VALUES('e28b8979829a4d958b394aad1e53351c','closed-form','2027-01-15 23:59:59.999999','ols');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('d665378afe034fce96b559e04142c806','design_matrix','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('5a0ff3a8ab4e45c3891111df6b944e6c','gram','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('84570d27d0e44204a300b950ca234309','inverse_2x2','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('1184cc1d3cce4fa1aa68cac4222e19d0','gram_inverse','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('34b27fb05895442a9bc67a8b5b84e63e','moment_vector','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('63467bb22aee402e999d9176daa021f2','fit_ols','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('bfc011892e4542158d61fec616f6983c','sse','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('8a8ce2be685942bf9c32d023cdfd4dfc','written_true_line','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('70a08b9433254e5398fd9f3a9292c9ae','plot_fit','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('4a3e5545aa4243bd9010fc956f219019','written_equal_orders','d3acc755a91d4e718f84446b57d36352','SolutionCell');
INSERT INTO "base_cell" VALUES('898f9b0ab05b42c49c3a44cfb41bffa7','check_design_matrix','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('b18046ac58674de9b74eb1dcc459fd69','check_gram','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('89c97a5f339a46348d18d26c15c7a578','check_inverse_2x2','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('300bf863120543269000ffea0fdca87a','check_gram_inverse','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('91ccba371a834067a47d299e1d49ccf7','check_moment_vector','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('73c0dad544be47b5978cd60f3e469dd2','check_fit_ols','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('9249cb74cdea4230b6ff28c9fb6a4ebb','check_sse','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('5d5479aa0a4245d8a60cd6eaa06ac8e6','written_true_line','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('1deb03a278304fcd961ccd4ce2854431','check_plot_fit','d3acc755a91d4e718f84446b57d36352','GradeCell');
INSERT INTO "base_cell" VALUES('ef7634fbf5c4429d987b5d1cc6d62192','written_equal_orders','d3acc755a91d4e718f84446b57d36352','GradeCell');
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
INSERT INTO "comment" VALUES('1785d23680c643d0a906624c2cacbbf2','e9b3b055e34f4f21b62f4827ef88afc5','d665378afe034fce96b559e04142c806',NULL,NULL);
INSERT INTO "comment" VALUES('76a8d92ef39d4394a51826de50d72b1d','e9b3b055e34f4f21b62f4827ef88afc5','5a0ff3a8ab4e45c3891111df6b944e6c',NULL,NULL);
INSERT INTO "comment" VALUES('49a190d8935f454cbd60ceafb3d9df1c','e9b3b055e34f4f21b62f4827ef88afc5','84570d27d0e44204a300b950ca234309',NULL,NULL);
INSERT INTO "comment" VALUES('55c5c0d7216143538498f12a0cf9c9a7','e9b3b055e34f4f21b62f4827ef88afc5','1184cc1d3cce4fa1aa68cac4222e19d0',NULL,NULL);
INSERT INTO "comment" VALUES('2bfa9af29aa0463492d06c43bac1b05e','e9b3b055e34f4f21b62f4827ef88afc5','34b27fb05895442a9bc67a8b5b84e63e',NULL,NULL);
INSERT INTO "comment" VALUES('d15617f989844b46bef3a3f591c777e3','e9b3b055e34f4f21b62f4827ef88afc5','63467bb22aee402e999d9176daa021f2',NULL,NULL);
INSERT INTO "comment" VALUES('e1a35dc540634e79a9b672b1083b7cd1','e9b3b055e34f4f21b62f4827ef88afc5','bfc011892e4542158d61fec616f6983c',NULL,NULL);
INSERT INTO "comment" VALUES('c63d1f3adbd54bd48338ece97ec84470','e9b3b055e34f4f21b62f4827ef88afc5','8a8ce2be685942bf9c32d023cdfd4dfc',NULL,'Good.');
INSERT INTO "comment" VALUES('aa6c2e027abb4773a43e65dd948a5a74','e9b3b055e34f4f21b62f4827ef88afc5','70a08b9433254e5398fd9f3a9292c9ae',NULL,NULL);
INSERT INTO "comment" VALUES('5ff6bab5584646cdb81c490b0c217ad0','e9b3b055e34f4f21b62f4827ef88afc5','4a3e5545aa4243bd9010fc956f219019',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('ols');
INSERT INTO "course" VALUES('default_course');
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
INSERT INTO "grade" VALUES('b5728db560914b4dbcce7d8d8d556d54','e9b3b055e34f4f21b62f4827ef88afc5','898f9b0ab05b42c49c3a44cfb41bffa7',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f462f04305ee4b09b90b1a35c835825b','e9b3b055e34f4f21b62f4827ef88afc5','b18046ac58674de9b74eb1dcc459fd69',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('dbb43708fe9a42fba39740f222c0138f','e9b3b055e34f4f21b62f4827ef88afc5','89c97a5f339a46348d18d26c15c7a578',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1d3454270c414d8eb4eb5de4d9b0a1ac','e9b3b055e34f4f21b62f4827ef88afc5','300bf863120543269000ffea0fdca87a',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('84a4abef3fa54093a389ef1b93959dd4','e9b3b055e34f4f21b62f4827ef88afc5','91ccba371a834067a47d299e1d49ccf7',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f9658b6d4dc441c983f70eb71d463565','e9b3b055e34f4f21b62f4827ef88afc5','73c0dad544be47b5978cd60f3e469dd2',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('42450fac184a4564a432e8b3144b2cb8','e9b3b055e34f4f21b62f4827ef88afc5','9249cb74cdea4230b6ff28c9fb6a4ebb',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a5edfe6c8fe442ef9f841035415918ff','e9b3b055e34f4f21b62f4827ef88afc5','5d5479aa0a4245d8a60cd6eaa06ac8e6',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('f0b955e69bb641caa0b6319264151523','e9b3b055e34f4f21b62f4827ef88afc5','1deb03a278304fcd961ccd4ce2854431',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('2c28c2b0e0b549e99c154409b3c2ba19','e9b3b055e34f4f21b62f4827ef88afc5','ef7634fbf5c4429d987b5d1cc6d62192',NULL,2.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('898f9b0ab05b42c49c3a44cfb41bffa7',3.0,'code');
INSERT INTO "grade_cells" VALUES('b18046ac58674de9b74eb1dcc459fd69',3.0,'code');
INSERT INTO "grade_cells" VALUES('89c97a5f339a46348d18d26c15c7a578',3.0,'code');
INSERT INTO "grade_cells" VALUES('300bf863120543269000ffea0fdca87a',4.0,'code');
INSERT INTO "grade_cells" VALUES('91ccba371a834067a47d299e1d49ccf7',3.0,'code');
INSERT INTO "grade_cells" VALUES('73c0dad544be47b5978cd60f3e469dd2',5.0,'code');
INSERT INTO "grade_cells" VALUES('9249cb74cdea4230b6ff28c9fb6a4ebb',3.0,'code');
INSERT INTO "grade_cells" VALUES('5d5479aa0a4245d8a60cd6eaa06ac8e6',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('1deb03a278304fcd961ccd4ce2854431',4.0,'code');
INSERT INTO "grade_cells" VALUES('ef7634fbf5c4429d987b5d1cc6d62192',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('d3acc755a91d4e718f84446b57d36352','closed-form','e28b8979829a4d958b394aad1e53351c','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE olsgrade_synced_v1 (
	notebook_id VARCHAR(32) NOT NULL, 
	record VARCHAR, 
	work VARCHAR, 
	stale JSON, 
	PRIMARY KEY (notebook_id)
);
INSERT INTO "olsgrade_synced_v1" VALUES('e9b3b055e34f4f21b62f4827ef88afc5','7dd290dce6e4efe2ca2d6723235b004d417f3ba4c2555af560d364ba43d6f313','2d90582759f9e66fd616c6361a0352bb36981cbcffc3fb61af8ca3fc6343a996','{}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('d665378afe034fce96b559e04142c806');
INSERT INTO "solution_cells" VALUES('5a0ff3a8ab4e45c3891111df6b944e6c');
INSERT INTO "solution_cells" VALUES('84570d27d0e44204a300b950ca234309');
INSERT INTO "solution_cells" VALUES('1184cc1d3cce4fa1aa68cac4222e19d0');
INSERT INTO "solution_cells" VALUES('34b27fb05895442a9bc67a8b5b84e63e');
INSERT INTO "solution_cells" VALUES('63467bb22aee402e999d9176daa021f2');
INSERT INTO "solution_cells" VALUES('bfc011892e4542158d61fec616f6983c');
INSERT INTO "solution_cells" VALUES('8a8ce2be685942bf9c32d023cdfd4dfc');
INSERT INTO "solution_cells" VALUES('70a08b9433254e5398fd9f3a9292c9ae');
INSERT INTO "solution_cells" VALUES('4a3e5545aa4243bd9010fc956f219019');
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
INSERT INTO "source_cell" VALUES('e7589dbc6a4045558b68ca710fb83994','setup','code',1,'','1a37dece3fba87e1ab3b872ea4a5d925','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('322741d46e0e4800bfcf0ddb9e2e7f1f','self_check_tools','code',1,'','45459e801913131bb0d758b2e7852c9c','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('61b64d6b95ce445aa1efc08a38ae69b3','plot_style','code',1,'','e5153ab944e3c4f5acf116d5d2b70d25','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('54354775cf1c4497b1c6c44d83794d8d','coffee_data','code',1,'','c63c89a3bfc8ede06c434c5229d5fe35','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('986405f920bf4f709febc5b9f62a7e32','design_matrix','code',0,'','920d2986152805bb28580e8a59bfbdc6','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('9d3a572608394de0aef4ec117fe3179e','check_design_matrix','code',1,'','1a637b18e983db9a7af4062cf532d682','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('568e9768cbb84f9080d18ea726cf3ad3','coffee_design','code',1,'','fde636ca4b5e41ec83d24863806a81b6','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('77963ca2387845b6862106a3379413a3','gram','code',0,'','f11ac6cd9a9afea3df67dc457bf7a96a','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('c74961286ff547498f3cca875049d2f6','check_gram','code',1,'','f24b2f4600c6d49be34bb7b9e446718a','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('84133fec7e5840be9f4bdcca48e2b51b','inverse_2x2','code',0,'','d922774f7cb904f670d65de0edad52ea','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('30b2dfb6abaa4e75abe787b47c20dbda','check_inverse_2x2','code',1,'','f17df2ad31ff6a405be79f4628d2f044','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('91664620c01c40e1a06d2439c78ad0ba','coffee_inverse','code',1,'','7ab01229da1c321245d1650f93a88140','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('f18d011d1cf94e0fb30ee6a73dc6e7ed','gram_inverse','code',0,'','2d9411ba38dcbb2eba68e0db0cbbd36d','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('8d7018a63f164f7b9b07ba72044c24de','check_gram_inverse','code',1,'','02eb4191fad933cab301b0af7f8fa5eb','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('412e142588cc4aab825add4afa9ec896','moment_vector','code',0,'','f0b8cbd885ce41195492656e7ce1ab10','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('47a1bb1671a942bcae6e5c1e7afebb98','check_moment_vector','code',1,'','89142e41b42dd5d9eecee251bd7578cc','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('0f66b7656cf8414b94af2307d4f7f2be','fit_ols','code',0,'','1da35bef4f380cc87e775c4aa88ed515','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('cbf9f50d81ff46788c6d65cc18dcd404','check_fit_ols','code',1,'','af2916b6cc2701fefd8b53edc500f959','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('52daed22b79048dfa3f2a348dc408cb4','coffee_fit','code',1,'','1a3334c0a5e569395d0708538a1a4bd3','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('228a9de7d26140aa81595146877ac6e5','sse','code',0,'','b2bdd61f161ec17ac785c5e24c3db0db','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('f5809b276caf48c9983112a9a1f17094','check_sse','code',1,'','5ca7332e0b2a82127c9f272b56c914e5','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('8c577ec9bd28459a9db7954556eee2f8','sse_bowl','code',1,'','ea1305bb37cf4d06c096d95ff973010d','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('41d54674ccfc4083805162f8769dcbb7','written_true_line','markdown',0,'','8950227308d558521fae8a046c73f365','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('258250353ca849be8730da5a8a7cab95','plot_fit','code',0,'','0260c0ab2ff43e0af94da7fc76527930','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('753097fcda364972bab5b5712a27a2a5','check_plot_fit','code',1,'','e8948a84a89b6f79ffc57875bab26acf','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('9746cfdf8f304ad084f1333e36a091a3','coffee_plot','code',1,'','f7140090fec912a9f5b8c651f9986d48','d3acc755a91d4e718f84446b57d36352');
INSERT INTO "source_cell" VALUES('64abf245fc064bb79a45a98de0b2ffe7','written_equal_orders','markdown',0,'','3a10d8a6c6376a6002a2bb80f8fe274f','d3acc755a91d4e718f84446b57d36352');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('s1',NULL,NULL,NULL,NULL);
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
INSERT INTO "submitted_assignment" VALUES('7c226361296a475d9c48fa0857a06370','e28b8979829a4d958b394aad1e53351c','s1','2027-01-16 10:00:00.000000',NULL);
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
INSERT INTO "submitted_notebook" VALUES('e9b3b055e34f4f21b62f4827ef88afc5','7c226361296a475d9c48fa0857a06370','d3acc755a91d4e718f84446b57d36352',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
