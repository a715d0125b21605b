"""Tables of queries, as people and programs write them."""

from support import CommandTest

EXPECTED = "distance,face,x,y,z\n2,3,0.25,0.5,1\n1,1,0.5,0.25,0\n"


class Tables(CommandTest):
    def test_spellings_give_the_same_answers(self):
        for name, text in {
            "no last newline": "0.25,0.5,3\n0.5,0.25,-1",
            "header": "x,y,z\n0.25,0.5,3\n0.5,0.25,-1\n",
            "header with units": "X (m),Y (m),Z (m)\n0.25,0.5,3\n0.5,0.25,-1\n",
            "byte-order mark and CRLF": "\ufeff0.25,0.5,3\r\n0.5,0.25,-1\r\n",
            "header in another script": "Östlich,北,Höhe\n0.25,0.5,3\n0.5,0.25,-1\n",
            "CR": "x,y,z\r0.25,0.5,3\r0.5,0.25,-1\r",
            "comments": "//X,Y,Z\n# a; b\n0.25,0.5,3 # top\n  # 1,2,3\n0.5,0.25,-1\n",
            "blank rows": "\n0.25,0.5,3\n \t\n,,\n0.5,0.25,-1\n\n",
            "quotes": '"x","y","z"\n"0.25","0.5","3"\n"0.5", "0.25" ,-1\n',
            "semicolons": "x;y;z\n0.25;0.5;3;\n0.5; 0.25; -1\n",
            "tabs": "0.25\t0.5\t3\n0.5\t0.25\t-1\n",
            "aligned": "  0.25  0.5    3 \n  0.5   0.25  -1\n",
            "exponents": "2.500000000000000000e-01,+.5,3.\n5E-1,0.25,-1e0\n",
            "long line": "#" + "x" * 1_000_000 + "\n0.25,0.5,3\n0.5,0.25,-1\n",
        }.items():
            with self.subTest(name):
                result = self.run_boxwood("distance", "cube.ply", self.write("p.csv", text))
                self.assertEqual(result.stdout, EXPECTED)

    def test_faults_name_the_file_line_and_cause(self):
        for text, message in [
            ("1,2,3\r\n\r\n1,2\r\n", "line 3: expected 3 columns (x,y,z), but found 2"),
            ("1,2,3,4,5,6,7,8\n", "line 1: expected 3 columns (x,y,z), but found 8"),
            ("id,x,y,z\n1,2,3\n", "line 1: expected 3 columns (x,y,z), but this header has 4"),
            ("1,,3\n", "line 1: column 2 is empty"),
            ("1\t\t2\t3\n", "line 1: column 2 is empty"),
            ("1,5;2,5;3\n", 'line 1: "1,5" in column 1 is not a number; write numbers as 1234.5'),
            ("1,5 2,5 3\n", 'line 1: "5 2" in column 2 is not a number'),
            ('"1,234",2,3\n', 'line 1: "1,234" in column 1 is not a number'),
            ("1;2;3\n1,2,3\n", 'line 2: "1,2,3" in column 1 is not a number'),
            ("1m,2m,3m\n", 'line 1: "1m" in column 1 is not a number'),
            ("NA,NA,NA\n", 'line 1: "NA" in column 1 is not a number'),
            ("1,2,3\n#N/A,2,3\n", 'line 2: "#N/A" in column 1 is not a number'),
            ("1,2,3\nx,y,z\n", 'line 2: "x" in column 1 is not a number'),
            ("y,x,z\n1,2,3\n", 'line 1: column 1 is named "y", but the order must be x,y,z'),
            ("1,2,3\n".encode("utf-16"), "line 1: this is binary data or UTF-16"),
        ]:
            with self.subTest(text):
                points = self.write("p.csv", text)
                self.assert_fails(["distance", "cube.ply", points], f"p.csv: {message}")

    def test_a_header_with_the_direction_first_is_refused(self):
        self.assert_fails(["raycast", "cube.ply", "-"], '"dx", but', text="dx,dy,dz,ox,oy,oz\n")

    def test_no_rows_give_only_the_header(self):
        for text in ["", "ox,oy,oz,dx,dy,dz\n"]:
            result = self.run_boxwood("raycast", "cube.ply", "-", text=text)
            self.assertEqual(result.stdout, "t,face,u,v\n")
            self.assertIn("standard input has no rows of numbers", result.stderr)

    def test_rows_stay_in_order_across_chunks(self):
        distances = range(1, 300_001)
        text = "".join(f"-{distance},0,0\r\n" for distance in distances)
        lines = self.run_boxwood("distance", "cube.ply", "-", text=text).stdout.splitlines()
        self.assertTrue([line.split(",")[0] for line in lines[1:]] == list(map(str, distances)))
        self.assert_fails(["distance", "cube.ply", "-"], "line 300001: ", text=text + "?")

    def test_unreadable_files_are_named(self):
        self.assert_fails(["distance", "cube.ply", "absent.csv"], "absent.csv: No such file")
        self.assert_fails(["distance", "cube.ply", "."], ".: Is a directory")
