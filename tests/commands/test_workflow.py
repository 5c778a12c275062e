"""`rackcast workflow`: how a configuration is read, and which jobs and edges it gives."""

import csv
import json
import unittest

from harness import CommandTest

EXPERIMENT = {"DATELIST": "20000101", "MEMBERS": "m", "NUMCHUNKS": 2, "CHUNKSIZEUNIT": "month"}
HEAD = f"DEFAULT: {{EXPID: x}}\nEXPERIMENT: {json.dumps(EXPERIMENT)}\n"


class WorkflowTest(CommandTest):
    def configure(self, jobs, **experiment):
        content = {"DEFAULT": {"EXPID": "x"}, "EXPERIMENT": EXPERIMENT | experiment, "JOBS": jobs}
        self.write("x/conf/main.yml", content)

    def parents(self, conf="x"):
        """Each job with its parents, all without the id, and without the date and member of `EXPERIMENT`."""
        done = self.rackcast("workflow", conf, "--edges")
        self.warnings = done.stderr
        header, *rows = csv.reader(done.stdout.splitlines())
        self.assertEqual(header, ["parent", "child"])
        self.assertEqual(rows, sorted(rows))
        graph = {}
        for row in rows:
            parent, child = (name.removeprefix("x_").removeprefix("20000101_").removeprefix("m_") for name in row)
            graph[child] = f"{graph.get(child, '')} {parent}".strip()
        return graph

    def graph_of(self, jobs, **experiment):
        self.configure(jobs, **experiment)
        return self.parents()

    def refusal_of(self, jobs, **experiment):
        self.configure(jobs, **experiment)
        return self.refusal("workflow", "x", "--edges")

    def refusal_of_text(self, text):
        return self.refusal("workflow", self.write("x/conf/main.yml", text))


def chunk(dependencies=None, **keys):
    return {"RUNNING": "chunk", "DEPENDENCIES": dependencies, **keys}


class Jobs(WorkflowTest):
    def test_each_section_has_the_jobs_of_its_level(self):
        jobs = {level: {"RUNNING": level} for level in ["once", "date", "member", "chunk"]}
        jobs |= {"A": chunk(SYNCHRONIZE="date"), "B": chunk(SYNCHRONIZE="member"), "C": {"SPLITS": 2}}
        self.assertCountEqual(
            self.graph_of(jobs, DATELIST="199005", MEMBERS="f[09-10]", CHUNKINI=2),
            [
                "ONCE",
                "19900501_DATE",
                "19900501_f09_MEMBER",
                "19900501_f10_MEMBER",
                "19900501_f09_2_CHUNK",
                "19900501_f10_2_CHUNK",
                "2_A",
                "19900501_2_B",
                "1_C",
                "2_C",
            ],
        )

    def test_frequency_keeps_every_nth_and_the_last_and_delay_drops_the_first(self):
        jobs = {"A": chunk(FREQUENCY=3), "B": chunk(DELAY=6), "C": chunk(FREQUENCY=2, DELAY=4), "D": chunk(DELAY=8)}
        self.assertCountEqual(self.graph_of(jobs, NUMCHUNKS=8), ["3_A", "6_A", "8_A", "7_B", "8_B", "6_C", "8_C"])

    def test_automatic_splits_follow_the_calendar(self):
        names = self.graph_of({"A": chunk(SPLITS="auto")}, NUMCHUNKS=3)
        self.assertEqual([sum(name.startswith(f"{n}_") for name in names) for n in (1, 2, 3)], [31, 29, 31])
        self.assertIn(
            "does not divide the 31 days",
            self.refusal_of({"A": chunk(SPLITS="auto", SPLITSIZE=2)}, SPLITPOLICY="strict"),
        )
        self.assertIn("360_day", self.refusal_of({"A": chunk(SPLITS="auto")}, CALENDAR="360_day"))

    def test_dates_gain_hours_when_one_needs_them(self):
        names = self.graph_of({"A": {"RUNNING": "date"}}, DATELIST="2001 2001010112")
        self.assertCountEqual(names, ["2001010100_A", "2001010112_A"])

    def test_a_key_that_is_nearly_a_known_one_gets_a_warning(self):
        self.graph_of({"SIM": {"RUNING": "chunk", "FILE": "a.sh", "SPLITS": 1, "SPLIT": 1}}, CHUNK_INI=3)
        first, second = self.warnings.splitlines()
        self.assertRegex(first, r"main.yml:\d+:\d+: EXPERIMENT.CHUNK_INI .*; did you mean CHUNKINI\?")
        self.assertRegex(second, r"JOBS.SIM.RUNING .*; did you mean RUNNING\?")

    def test_the_overview_counts_jobs_and_edges(self):
        self.configure({"INI": {}, "SIM": chunk("INI SIM-1")})
        overview = self.rackcast("workflow", "x").stdout
        self.assertIn("3 jobs and 3 edges", overview)
        self.assertRegex(overview, r"SIM +chunk +2 +INI SIM")


class Edges(WorkflowTest):
    def test_offsets_stop_before_the_first_chunk_and_stay_at_the_last(self):
        self.assertEqual(
            self.graph_of({"A": chunk("A-1"), "B": chunk("A+1"), "C": {"DEPENDENCIES": "B"}}),
            {"1_A": "", "2_A": "1_A", "1_B": "2_A", "2_B": "2_A", "C": "1_B 2_B"},
        )

    def test_an_offset_without_chunks_moves_along_the_members(self):
        graph = self.graph_of({"A": {"RUNNING": "member", "DEPENDENCIES": "A+1"}}, MEMBERS="p q")
        self.assertEqual(graph, {"p_A": "q_A", "q_A": ""})

    def test_a_job_without_edges_goes_unless_it_is_kept(self):
        jobs = {"A": chunk(FREQUENCY=2), "B": chunk("A"), "C": chunk("A", DELETE_WHEN_EDGELESS=False)}
        self.assertEqual(self.graph_of(jobs), {"2_A": "", "2_B": "2_A", "1_C": "", "2_C": "2_A"})

    def test_splits_are_linked_as_the_filter_says(self):
        for own, target, expected in [
            (2, "all", ["1_A 2_A 3_A 4_A"] * 2),
            (3, "previous", ["", "1_A", "2_A"]),
            (3, "previous-2", ["", "", "1_A"]),
            (2, "[1:auto]*\\2", ["1_A 2_A", "3_A 4_A"]),
            (5, "[1:4]*\\2", ["1_A", "1_A", "2_A", "2_A", "3_A"]),
            (1, "1,[3:last]", ["1_A 3_A 4_A"]),
            (1, "none", [""]),
        ]:
            with self.subTest(target):
                child = {"SPLITS": own, "DEPENDENCIES": {"A": {"SPLITS_TO": target}}, "DELETE_WHEN_EDGELESS": False}
                graph = self.graph_of({"A": {"SPLITS": 4}, "B": child})
                self.assertEqual([graph[f"{split + 1}_B"] for split in range(own)], expected)

    def test_a_job_follows_the_selectors_that_match_it_and_the_deeper_target_wins(self):
        by_chunk = {"CHUNKS_TO": 1, "CHUNKS_FROM": {"[2:]": {"CHUNKS_TO": "natural", "MEMBERS_TO": "all"}}}
        graph = self.graph_of({"A": chunk(), "B": chunk({"A": {"MEMBERS_FROM": {"Q": by_chunk}}})}, MEMBERS="p q")
        self.assertEqual([graph[f"{job}_B"] for job in ["p_2", "q_1", "q_2"]], ["p_2_A", "q_1_A", "p_2_A q_2_A"])

    def test_two_jobs_with_one_name_are_refused(self):
        member = {"RUNNING": "member"}
        self.assertCountEqual(self.graph_of({"SIM": chunk(), "3_SIM": member}), ["1_SIM", "2_SIM", "3_SIM"])
        self.configure({"SIM": chunk(), "2_SIM": member})
        self.assertRegex(self.refusal("workflow", "x"), r"main.yml:.*JOBS.2_SIM and the section SIM .*_m_2_SIM")
        refusal = self.refusal_of({"B_C": member, "C": member}, MEMBERS="A A_B")
        self.assertRegex(refusal, "JOBS.C and the section B_C .*x_20000101_A_B_C")

    def test_a_missing_section_is_dropped_with_the_nearest_name(self):
        self.assertEqual(self.graph_of({"POST": {}, "B": {"DEPENDENCIES": "PSOT"}}), {"POST": "", "B": ""})
        self.assertIn("no section PSOT; did you mean POST?", self.warnings)

    def test_what_is_not_supported_is_refused_by_name(self):
        for dependencies, message in [
            ("A*2", r"A\*2.*X, X-n or X\+n"),
            (["A"], "not a list"),
            ("B+1 B-1", "cycle.*x_20000101_m_1_B, x_20000101_m_2_B"),
            ({"A": {"STATUS": "QUEUING"}}, "STATUS is .QUEUING"),
            ({"A": {"STATUS": "COMPLETE"}}, "did you mean COMPLETED"),
            ({"A": {"CHUNK_TO": 1}}, "did you mean CHUNKS_TO"),
            ({"A": {"SPLITS_TO": "1,2*"}}, r"SPLITS_TO is .1,2\*"),
            ({"A": {"CHUNKS_TO": "none", "MEMBERS_TO": "all"}}, "cannot stand beside MEMBERS_TO"),
            ({"A": {"MEMBERS_TO": "[a:b]"}}, "ranges of dates or members"),
            ({"A": {"CHUNKS_FROM": {"all": {}, "2": {}}}}, "both match x_20000101_m_2_B"),
            ({"A": {"CHUNKS_FROM": {"all": {}}, "CHUNKS_TO": 1}}, "beside the outermost CHUNKS_FROM"),
            ({"A": {"CHUNKS_FROM": {"all": {}}, "DATES_FROM": {"all": {}}}}, "only one"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.refusal_of({"A": chunk(), "B": chunk(dependencies)}), message)


class Files(WorkflowTest):
    def test_layers_merge_in_order_and_placeholders_take_the_first_value(self):
        includes = "{PRE: '%PROJDIR%/pre, gone.yml', POST: ['post-%RUN.KIND%.yml']}"
        self.write("x/conf/a_minimal.yml", f"DEFAULT: {{CUSTOM_CONFIG: {includes}}}\nJOBS: {{LOW: {{SPLITS: 9}}}}")
        self.write("x/conf/main.yml", HEAD + "run: {kind: k}\njobs: {late: {dependencies: EARLY}}")
        self.write("x/conf/misc.yml", "AS_MISC: true\nJOBS: {SKIPPED: {}}")
        self.write("x/proj/project_files/pre/1.yml", "N: 1\nJOBS: {LOW: {SPLITS: 0}, EARLY: {SPLITS: '%n%'}}")
        self.write("x/proj/project_files/pre/2.yml", "JOBS: {LATE: {SPLITS: '%^N%', DEPENDENCIES: LOW}}")
        self.write("x/post-k.yml", "N: 2")
        expected = {"LOW": "", "1_EARLY": "", "1_LATE": "1_EARLY LOW", "2_LATE": "1_EARLY LOW"}
        self.assertEqual(self.parents(), expected)
        self.assertIn("gone.yml, which does not exist", self.warnings)
        self.assertEqual(self.parents("x/conf"), expected)

    def test_files_that_include_each_other_are_read_once(self):
        self.write("x/conf/main.yml", HEAD.replace("x}", "x, CUSTOM_CONFIG: a.yml}"))
        self.write("x/a.yml", "DEFAULT: {CUSTOM_CONFIG: b.yml}\nJOBS: {A: {SPLITS: 1}}")
        self.write("x/b.yml", "DEFAULT: {CUSTOM_CONFIG: a.yml}\nJOBS: {A: {SPLITS: 2}, B: {}}")
        self.assertCountEqual(self.parents(), ["1_A", "B"])

    def test_for_makes_a_section_of_each_name(self):
        loop = {"NAME": ["a", "b"], "SPLITS": "[0, 2]", "DEPENDENCIES": ["INI", {"S_A": None}]}
        graph = self.graph_of({"S_B": {"SPLITS": 1}, "INI": {}, "S": {"FOR": loop}})
        self.assertEqual(graph, {"INI": "", "S_A": "INI", "1_S_B": "S_A"})
        self.assertIn("each of the 2 names", self.refusal_of({"S": {"FOR": {"NAME": ["a", "b"], "SPLITS": [1]}}}))

    def test_anchors_tags_and_block_text_are_read(self):
        text = "B: &b {RUNNING: chunk, SPLITS: 5}\nT: !rule >\n  text\nJOBS:\n  A:\n    SPLITS: 0\n    <<: *b\n"
        self.write("x/conf/main.yml", HEAD + text)
        self.assertCountEqual(self.parents(), ["1_A", "2_A"])

    def test_a_file_saved_on_another_system_gives_the_same_jobs(self):
        text = HEAD + "# Año\nJOBS:\n  A:\n    RUNNING: chunk\n"
        pasted = text.replace(" ", "\N{NO-BREAK SPACE}")
        for saved in [pasted, text.replace("\n", "\r\n").encode("utf-8-sig"), text.replace("\n", "\r")]:
            self.write("x/conf/main.yml", saved)
            self.write("x/conf/._main.yml", b"\0\5\26\7")
            self.assertCountEqual(self.parents(), ["1_A", "2_A"])

    def test_what_yaml_allows_and_what_pasting_brings_along_changes_no_job(self):
        for text in [
            "JOBS:\n  A:\n    SPLITS:\t+2\n\t\n\t# note\n",
            "\ufeffJOBS:\n  A:\n\u2003\u2003\u2003SPLITS\u200b: 02\n",
            "JOBS:\n  A:\n    SPLITS: |-\n      2\n    RUNNING: !!null\n    DELAY: NULL\n...\n---\n",
            "P: &p {SPLITS: 2}\nQ: &q {SPLITS: 3}\nJOBS: {A: {<<: [*p, *q], RUNNING: once, DELAY: , FREQUENCY: ~}}",
        ]:
            with self.subTest(text):
                self.write("x/conf/main.yml", HEAD + text)
                self.assertEqual((list(self.parents()), self.warnings), (["1_A", "2_A"], ""))

    def test_yaml_that_is_valid_but_not_what_was_meant_gets_a_warning(self):
        for text, warning in [
            ("JOBS: {A: {RUNNING:chunk}}", "has no effect; did you mean RUNNING, a colon and a blank?"),
            ("JOBS: {A: {}}\nWRAPPER: {W: {}}", "WRAPPER has no effect; did you mean WRAPPERS?"),
            ("JOBS: {A: {}}\njobs: {A: {}}", 'main.yml:4:1: the key "jobs" is repeated'),
            ("JOBS: {A: {}, B: {DEPENDENCIES: {A: {MEMBERS_TO: mm}}}}", "not in MEMBERS; did you mean m?"),
        ]:
            with self.subTest(text):
                self.write("x/conf/main.yml", HEAD + text)
                self.parents()
                self.assertIn(warning, self.warnings)

    def test_an_included_path_may_have_backslashes(self):
        self.write("x/conf/main.yml", HEAD.replace("x}", "x, CUSTOM_CONFIG: 'proj\\a.yml'}"))
        self.write("x/proj/a.yml", "JOBS: {A: {}}")
        self.assertCountEqual(self.parents(), ["A"])

    def test_autosubmit_3_files_with_comments_defaults_and_continued_lines(self):
        head = "[DEFAULT]\nEXPID: x\n[experiment] # note\nDATELIST = 20000101\nNUMCHUNKS = 1\nCHUNKSIZEUNIT = day\n"
        self.write("x/conf/expdef_x.conf", head + "MEMBERS = p # and o\n\n  q ; and r\n")
        self.write("x/conf/jobs_x.conf", "[DEFAULT]\nRUNNING = 'member' # all\n[A]\n[B]\nRUNNING = once\n")
        self.assertEqual((list(self.parents()), self.warnings), (["p_A", "q_A", "B"], ""))
        self.write("x/conf/jobs_x_old.conf", "[C]\n")
        self.write("x/conf/platforms_x.conf", "")
        self.assertEqual(list(self.parents()), ["p_A", "q_A", "B"])
        self.assertIn("platforms_x.conf: is empty", self.warnings)
        (self.folder / "x/conf/jobs_x.conf").rename(self.folder / "x/conf/jobs_new.conf")
        self.assertIn('none of the 2 here is called "jobs_x.conf"', self.refusal("workflow", "x"))
        self.write("x/conf/jobs_x.conf", "[A]\nWALLCLOCK 02:00\n")
        self.assertIn('jobs_x.conf:2: "WALLCLOCK 02:00" is neither', self.refusal("workflow", "x"))

    def test_an_indented_line_without_equals_is_refused_unless_it_continues_a_list(self):
        keys = "\n".join(f"{key} = {value}" for key, value in EXPERIMENT.items())
        self.write("x/conf/expdef_x.conf", f"[DEFAULT]\nEXPID = x\n[experiment]\n{keys}\n")
        for above, line in [("FILE = a.sh", "dependencies A"), ("FILE =", "NODES 2"), ("DEPENDENCIES = A", "NODES 2")]:
            self.write("x/conf/jobs_x.conf", f"[A]\n[B]\n{above}\n  {line}\n")
            self.assertRegex(self.refusal("workflow", "x"), f'jobs_x.conf:3: "{line}" is read as part of')
        self.write("x/conf/jobs_x.conf", "[A]\n[B]\n[C]\nDEPENDENCIES = A\n  B\nFILE = a,\n  b\nQUEUE =\n  main\n")
        self.assertEqual((self.parents()["C"], self.warnings), ("A B", ""))

    def test_curly_quotes_and_a_final_ctrl_d_are_dropped(self):
        self.write("x/conf/main.yml", HEAD + "JOBS: {A: {}, B: {}, C: {DEPENDENCIES: “A B”}}\n# end\x04 \n")
        self.assertEqual(self.parents()["C"], "A B")
        self.assertRegex(self.warnings, "main.yml:3:.*are curly")

    def test_autosubmit_3_files(self):
        keys = "\n".join(f"{key} = {value}" for key, value in EXPERIMENT.items())
        self.write("x/conf/expdef_x.conf", f"[DEFAULT]\nEXPID = x\n; note\n[experiment]\n{keys}\n")
        self.write("x/conf/jobs_x.conf", "[INI]\n\n[sim]\n# note\nrunning='chunk'\nDEPENDENCIES = INI SIM-1\n")
        self.assertEqual(self.parents(), {"INI": "", "1_SIM": "INI", "2_SIM": "1_SIM INI"})
        self.write("x/conf/jobs_x.conf", "[INI]\nRUNNING chunk\n")
        self.assertIn("jobs_x.conf:2:", self.refusal("workflow", "x"))

    def test_a_wrong_file_is_refused_with_its_place(self):
        for text, message in [
            ("JOBS:\n  A:\n    RUNNING: chunks\n", r"main.yml:5:14: JOBS.A.RUNNING is .chunks.*did you mean chunk\?"),
            ("JOBS:\n  A: {SPLITS: 1.5}\n", "main.yml:4:.*whole number"),
            ("JOBS:\n  A: {SPLITS: '%NO.SUCH%'}\n", "placeholder .%NO.SUCH%"),
            ("JOBS:\n  A: [1\nB: 2\n", r"main.yml:\d.*not valid YAML"),
            ("JOBS:\n  A:\n    FILE: 'open\n  B:\n", "main.yml:5:.*never closed"),
            ("JOBS:\n\tA:\n\t\tRUNNING: chunk\n", "main.yml:4.*tabs"),
            ("JOBS: {A: {}}\n---\nJOBS: {B: {}}\n", "second YAML document"),
            ("JOBS:\n  A:\n\x04  B:\n", "main.yml:5: .*Ctrl-D"),
            ("JOBS:\n  A:\n    RUNNING:chunk\n    FILE: a\n", '"RUNNING:chunk" needs a colon and a blank'),
            ("JOBS:\n  A:\n    FILE: a: b\n", 'main.yml:5:12: this is not valid YAML.* in "FILE: a: b"'),
            ("JOBS: {A: {}, B: {}, C: {DEPENDENCIES: A, B}}", 'JOBS.C.DEPENDENCIES is "A"; a comma in braces'),
            ("JOBS: {A: {DELETE_WHEN_EDGELESS: yes}}", "must be one of false, true"),
            ("JOBS: &j {A: *j}\n", "inside its own anchor"),
            ("", "JOBS is missing"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.refusal_of_text(HEAD + text), message)
        self.assertIn("not valid YAML", self.refusal_of_text(","))
        includes = HEAD.replace("EXPID: x", "EXPID: x, CUSTOM_CONFIG: {PRE: a.yml, b.yml}")
        self.assertIn('has "a.yml"; a comma in braces', self.refusal_of_text(includes + "JOBS: {A: {}}"))
        self.assertIn("20000230", self.refusal_of({"A": {}}, DATELIST="20000230"))
        self.assertIn("separated by blanks", self.refusal_of({"A": {}}, MEMBERS="p;q"))
        self.assertIn("e.yml: holds no configuration", self.refusal("workflow", self.write("e.yml", "# nothing")))
        self.assertIn("repeated", self.refusal_of({"A": {}}, MEMBERS="m[1-3] m2"))


class OddValues(WorkflowTest):
    def test_a_placeholder_that_refers_to_itself_matters_only_where_it_is_needed(self):
        circle = "P: '%P%%P%'\nQ: 'a%R%'\nR: 'b%Q%'\n"
        self.write("x/conf/main.yml", HEAD + circle + "JOBS: {A: {}}")
        self.assertCountEqual(self.parents(), ["A"])
        self.assertIn("refers to itself", self.refusal_of_text(HEAD + circle + "JOBS: {A: {SPLITS: '%Q%'}}"))

    def test_a_message_cuts_a_long_key_short(self):
        message = self.refusal_of_text(HEAD + "JOBS: {A: {}, B: {DEPENDENCIES: {A: {" + "K" * 900 + ": 1}}}}")
        self.assertRegex(message, r'DEPENDENCIES.A."K{80}\.\.\." is "1"')


if __name__ == "__main__":
    unittest.main()
