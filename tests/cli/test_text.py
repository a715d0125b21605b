"""Tables of queries as text, as people and programs write them."""

from support import CommandTest

EXPECTED = "distance,face,x,y,z\n2,3,0.25,0.5,1\n1,1,0.5,0.25,0\n"
ROWS = "0.25,0.5,3\n0.5,0.25,-1\n"


class Tables(CommandTest):
    def assert_read_right(self, spellings):
        for name, text in spellings.items():
            with self.subTest(name):
                result = self.run_boxwood("distance", "cube.ply", self.write("p.csv", text))
                self.assertEqual(result.stdout, EXPECTED)

    def assert_refused(self, cases):
        for text, message in cases:
            with self.subTest(text):
                points = self.write("p.csv", text)
                self.assert_fails(["distance", "cube.ply", points], f"p.csv: {message}")

    def test_separators_and_numbers(self):
        self.assert_read_right(
            {
                "no last newline": ROWS.strip(),
                "byte-order mark and CRLF": "\ufeff" + ROWS.replace("\n", "\r\n"),
                "CR": "x,y,z\r0.25,0.5,3\r0.5,0.25,-1\r",
                "blank rows": "\n0.25,0.5,3\n \t\n,,\n0.5,0.25,-1\n\n",
                "quotes": '"x","y","z"\n"0.25","0.5"," 3 "\n"0.5", "0.25" ,-1\n',
                "semicolons": "x;y;z\n0.25;0.5;3;\n0.5; 0.25; -1\n",
                "tabs": ROWS.replace(",", "\t"),
                "bars": ROWS.replace(",", "|"),
                "commas and tabs": ROWS.replace(",", ",\t"),
                "aligned": "  0.25  0.5    3 \n  0.5 \t 0.25  -1\n",
                "exponents": "2.500000000000000000e-01,+.5,3.\n5E-1,0.25,-1e0\n",
                "decimal commas": "0,25;0,5;3\n5,0E-1;0,250;-1\n",
                "decimal commas and tabs": "0,25\t0,5\t3\n0,5\t0,25\t-1,000\n",
                "decimal commas and spaces": "0,25 0,5 3,000\n0,5 0,25 -1\n",
                "decimal commas in quotes": '"0,25","0,5",3\n"0,5","0,25",-1\n',
            }
        )

    def test_lines_that_are_not_data(self):
        self.assert_read_right(
            {
                "units": "X (m),Y (m),Z (m)\n" + ROWS,
                "a row of units": "x,y,z\nm,m,m\n" + ROWS,
                "other names": "Östlich,北,Höhe\n" + ROWS,
                "Latin-1": "Länge;Breite;Höhe\n0,25;0,5;3\n0,5;0,25;-1\n".encode("latin-1"),
                "titles": "sep=,\nScan 12 of part X,,\nDate: 2024-01-02 10:00\n\nx,y,z\n" + ROWS,
                "a title that names the axes": "Points in x y z\n" + ROWS,
                "comments": "//X,Y,Z\n% a; b\n0.25,0.5,3 # top, 2\n  # 1,2,3\n0.5,0.25,-1\n",
                "long line": "#" + "x" * 1_000_000 + "\n" + ROWS,
                "PTS": "2\n0.25 0.5 3 -90 1 2 3\n0.5 0.25 -1 -80 1 2 3\n",
                "PTS of two scans": "1\n0.25 0.5 3 -90\n1\n0.5 0.25 -1 -80\n",
            }
        )

    def test_columns_by_name_or_else_by_position(self):
        self.assert_read_right(
            {
                "colours": "0.25 0.5 3 255 0 0\n0.5 0.25 -1 0 255 0\n",
                "notes": '0.25,0.5,3,"a ""big"", old tree"\n0.5,0.25,-1\n',
                "notes with blanks": "0.25 0.5 3 kerb\n0.5 0.25 -1 top of wall\n",
                "labels": "Point #1,0.25,0.5,3\nP2,0.5,0.25,-1\n",
                "times": "2024-01-02 10:00,0.25,0.5,3\n2024-01-02 10:01,0.5,0.25,-1\n",
                "index": "id,x,y,z\n1,0.25,0.5,3\n2,0.5,0.25,-1\n",
                "pandas": ",x,y,z\n0,0.25,0.5,3\n1,0.5,0.25,-1\n",
                "survey": "Pt,Northing,Easting,Elev.,Code\n1,0.5,0.25,3,A\n2,0.25,0.5,-1,\n",
                "NumPy": "# z y x\n3 0.5 0.25\n-1 0.25 0.5\n",
                "blanks and units": "Y (m) X (m) Z [m]\n0.5 0.25 3\n0.25 0.5 -1\n",
                "near misses": "n,x_err,nx,posX,posY,posZ\n1,9,9,0.25,0.5,3\n2,9,9,0.5,0.25,-1\n",
                "ParaView": "Normals:0,Points:0,Points:1,Points:2\n9,0.25,0.5,3\n9,0.5,0.25,-1\n",
                "some names": "x,y,depth,gain\n0.25,0.5,3,9\n0.5,0.25,-1,9\n",
            }
        )

    def test_columns_of_rays(self):
        for text in [
            "dx,dy,dz,ox,oy,oz\n0,0,-1,0.25,0.5,3\n",
            "id;origin_x;origin_y;origin_z;dir_x;dir_y;dir_z\n7;0,25;0,5;3;0;0;-1\n",
            "X Y Z R G B Nx Ny Nz\n0.25 0.5 3 9 9 9 0 0 -1\n",
            "x,y,z,u,v,w\n0.25,0.5,3,0,0,-1\n",
        ]:
            with self.subTest(text):
                result = self.run_boxwood("raycast", "cube.ply", "-", text=text)
                self.assertEqual(result.stdout, "t,face,u,v\n2,3,0.25,0.25\n")
        self.assert_fails(["raycast", "cube.ply", "-"], "line 1: expected 6 numbers", text=ROWS)

    def test_whole_coordinates_beside_other_columns_are_no_index(self):
        text = "0 0 3 255\n0 1 4 255\n1 1 5 255\n"
        lines = self.run_boxwood("distance", "cube.ply", "-", text=text).stdout.splitlines()
        self.assertEqual([line[0] for line in lines[1:]], ["2", "3", "4"])

    def test_a_decimal_comma_may_first_show_late(self):
        text = "0;0;3\n" * 20_000 + "0;0;3,125\n"
        result = self.run_boxwood("distance", "cube.ply", "-", text=text)
        self.assertTrue(result.stdout.splitlines()[-1].startswith("2.125,"))

    def test_an_ambiguous_file_is_not_guessed_at(self):
        self.assert_refused(
            [
                ("1,0.25,0.5,3\n2,0.5,0.25,-1\n", "line 1: column 1 may be a point's number"),
                ("17 0.25 0.5 3\n4 0.5 0.25 -1\n", "line 1: column 1 may be a point's number"),
                ("Offset 1 2 3\n0.5 0.5 3 9\n", "line 1: this row starts with text"),
                ("0,1,2\n0.25,0.5,3.0\n", "line 1: this row may be data, or the numbers"),
                ("0,25,0,5,3,0\n", "line 1: these may be 6 columns, or 3 with decimal commas"),
                ('"1,234",2,3\n', 'line 1: the comma of "1,234" in column 1 may mark decimals'),
                ("1,234\t2\t3\n", 'line 1: the comma of "1,234" in column 1 may mark decimals'),
                ("1,5;2;3\n1.234;2;3\n", 'line 2: "1.234" in column 1 is not a number like those'),
                ("x0,y0,z0,x1,y1,z1\n1,2,3,4,5,6\n", "line 1: columns 1 and 4 name the same axis"),
                ("id,x,y,value\n1,2,3,4\n", "line 1: this header names only 2 of the columns"),
                ("x,y,z\n1,5,2,5,3,5\n", "line 2: found 6 columns, but the header in line 1"),
                ("Point ID X Y Z\n1 2 3 4\n", "line 2: found 4 columns, but the header in line 1"),
            ]
        )

    def test_faults_name_the_file_line_and_cause(self):
        self.assert_refused(
            [
                ("1,2,3\r\n\r\n1,2\r\n", "line 3: expected 3 numbers (x,y,z), but column 3"),
                ("1 2 3 4\n1 3 4\n", "line 2: found 3 columns, but line 1 has 4"),
                ("id,x,y,z\n1,2,3,4\nTotal,2,3,4\n", 'line 3: "Total" looks like a summary'),
                ('1,2,3,"two\nlines"\n', "line 1: a quote is not closed"),
                ("1,2,3\n1,2,3,4\n", "line 2: found 4 columns, but line 1 has 3"),
                ("1,2\n", "line 1: expected 3 numbers (x,y,z), but column 3 is missing"),
                ("id,x,y,z\n1,2,3\n", "line 2: expected 3 numbers (x,y,z), but column 4 is"),
                ("1,,3\n", "line 1: column 2 is empty"),
                ("1\t\t2\t3\n", "line 1: column 2 is empty"),
                ('"1,234.5",2,3\n', 'line 1: "1,234.5" in column 1 is not a number; write'),
                ("1;2;3\n1,2,3\n", 'line 2: "1,2,3" in column 1 is not a number'),
                ("1m,2m,3m\n", 'line 1: "1m" in column 1 is not a number'),
                ("NA,NA,NA\n1,2,3\n", 'line 1: "NA" in column 1 is not a number'),
                ("x,y,z\nbad,bad,3\n1,2,3\n", 'line 2: "bad" in column 1 is not a number'),
                ("1,2,3\n#N/A,2,3\n", 'line 2: "#N/A" in column 1 is not a number'),
                ("1,2,3\nx,y,z\n", 'line 2: "x" in column 1 is not a number'),
                ("3\n1 2 3\n1 2 3\n", "line 3: the file is cut short: line 1 states 3 rows"),
                ("1\n1 2 3\n1 2 3\n", "line 3: there are too many rows: line 1 states 1"),
                ("Dear all,\nsee below\n", "line 2: expected rows of 3 numbers"),
                ("1,2,3\n".encode("utf-16"), "this is UTF-16 text; save it as UTF-8"),
                (b"1,2,3\n1,\0", "line 2: this is binary data"),
                (b"LASF\0\0", "LAS and LAZ are not supported"),
                (b"\x1f\x8b\x08\0", "the file is compressed"),
            ]
        )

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
