package table

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// flags reads options written as "x=1|y=Power|grid".
func flags(text string) (o Options) {
	for flag := range strings.SplitSeq(text, "|") {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "x":
			o.X = append(o.X, value)
		case "y":
			o.Y = append(o.Y, value)
		case "delimiter":
			o.Delimiter = value
		case "decimal":
			o.Decimal = value
		case "header-row":
			_, _ = fmt.Sscan(value, &o.HeaderRow)
		case "sheet":
			o.Sheet = value
		case "duplicates":
			o.Duplicates = value
		case "grid":
			o.Grid = true
		case "slopes":
			o.Slopes = true
		}
	}
	return o
}

// describe gives the names, then the ends and knots of each spline or the axes and values of the grid.
func describe(t *Table) string {
	parts := []string{strings.Join(t.Inputs, ",") + ">" + strings.Join(t.Outputs, ",")}
	for _, s := range t.Splines {
		for _, x := range withEnds(s.Knots, t.Domain[t.Varying[0]]) {
			parts = append(parts, literal.Exact(x)+":"+literal.Exact(s.Eval(x)))
		}
	}
	if t.Grid != nil {
		for _, list := range slices.Concat(t.Grid.Axes, t.Grid.Values) {
			parts = append(parts, literal.Point(list))
		}
	}
	return strings.Join(parts, " ")
}

const (
	curve  = " -1:0.5 2:3 4.5:-7"
	grid23 = "x1,x2" + gridValues

	gridValues = ">y (0, 1.5) (10, 20, 30) (1, 2, 3, 4, 5, 6)"
)

var clean = []struct{ name, flags, text, want string }{
	{"plain", "", "t,v\n-1,0.5\n2,3\n4.5,-7\n", "t>v" + curve},
	{"no header", "", "-1,0.5\n2,3\n4.5,-7", "x>y" + curve},
	{"CRLF and end of file mark", "", "t,v\r\n-1,0.5\r\n2,3\r\n4.5,-7\r\n\x1a", "t>v" + curve},
	{"CR", "", "t,v\r-1,0.5\r2,3\r4.5,-7\r", "t>v" + curve},
	{"any order", "", "t,v\n2,3\n4.5,-7\n-1,0.5\n2,3.0\n", "t>v" + curve},
	{"semicolons", "", "t;v\n-1;0,5\n2;3\n4,5;-7\n", "t>v" + curve},
	{"semicolons with points", "", "t;v\n-1;0.5\n2;3\n4.5;-7\n", "t>v" + curve},
	{"declared", "", "sep=:\nt:v\n-1:0.5\n2:3\n4.5:-7\n", "t>v" + curve},
	{"given", "delimiter=&", "t & v\n-1 & 0.5\n2 & 3\n4.5 & -7\n", "t>v" + curve},
	{"tabs", "", "air t\tv\n-1\t0,5\n2\t3\n4,5\t-7\n", "air t>v" + curve},
	{"aligning tabs", "", "t\t\tv\n-1\t\t0.5\n2\t\t3\n4.50000000\t-7\n", "t>v" + curve},
	{"tabs and spaces", "", "t v\n-1\t0.5\n2   3\n4.5\t-7\n", "t>v" + curve},
	{"spaces", "", "Run 5 of the test\n  air t   wind v\n -1  0.5\n  2  3\n4.5 -7\n", "air t>wind v" + curve},
	{"spaces and units", "", "t (s) v [m/s]\n-1 0,5\n2 3\n4,5 -7\n", "t (s)>v [m/s]" + curve},
	{"Markdown", "", "## Data\n\n| t | v |\n|:-|--:|\n| -1 | 0.5 |\n| 2 | 3 |\n| 4.5 | -7 |\n", "t>v" + curve},
	{"quoted", "", "\"t, \"\"s\"\"\",\"v\n[m]\"\n\"-1\",\"0,5\"\n2, \"3\"\n\"4,5\",-7\n", `t, "s">v [m]` + curve},
	{"preamble", "", "Report,,\nGain,10\nRange,0,100\n,,\nt,v,\n-1,0.5,\n,,\n2,3,\n4.5,-7,\nEnd of data\n", "t>v" + curve},
	{"units", "", "Type,NTC\nt,v\ns,m/s\n-1,0.5\n2,3\n4.5,-7\n", "t>v" + curve},
	{"descriptions", "x=t|y=v", "t,v\nclock,speed\n-1,0.5\n2,3\n4.5,-7\n", "t>v" + curve},
	{"comments", "", "# a, b, c\n# t,v\n% more\n-1,0.5 # first\n// 9,9\n2,3\n\"# so, then\",\n4.5,-7\n", "t>v" + curve},
	{"concatenated", "", "t,v\n-1,0.5\n\ufefft,v\n2,3\n4.5,-7\n", "t>v" + curve},
	{"offset", "", ",,\n,t,v\n,-1,0.5\n,2,3\n,4.5,-7\n", "t>v" + curve},
	{"spellings", "", "t,v\n−1\u00a0,50%\n+2.,0.3D+1\n9/2,-.7E1\n", "t>v" + curve},
	{"labels", "x=2|y=V", "name,t,v\na,-1,0.5\n7,2,3\nc,4.5,-7\n", "t>v" + curve},
	{"long labels", "x=3|y=4", "a b t v\nrun one -1 0.5\nrun two 2 3\nrun six 4.5 -7\n", "t>v" + curve},
	{"ditto marks", "y=v", "t,v,note\n-1,0.5,a\n2,3,\"\n4.5,-7,\"\n", "t>v" + curve},
	{"gaps in other columns", "y=v", "t\tu\tv\n-1\t\t0.5\n2\tNaN\t3\n4.5\t1\t-7\n", "t>v" + curve},
	{"numbers as names", "header-row=2|y=3", "1,2\nt,25,50\n-1,0,0.5\n2,0,3\n4.5,0,-7\n", "t>50" + curve},
	{"x from y", "y=1", "v,t\n0.5,-1\n3,2\n-7,4.5\n", "t>v" + curve},
	{"indexed names", "", "x[0],y[0]\n-1,0.5\n2,3\n4.5,-7\n", "x[0]>y[0]" + curve},
	{"same names", "", "t,t\n-1,0.5\n2,3\n4.5,-7\n", "t>t_2" + curve},
	{"two outputs", "y=3|y=2", "0,1,2\n1,3,5\n", "x>y1,y2 0:2 1:5 0:1 1:3"},
	{"late decimal comma", "", "0;1,250\n1;2\n2;0,5\n", "x>y 0:1.25 1:2 2:0.5"},
	{"thousands", "", "0;1.250\n1;2.000,5\n", "x>y 0:1250 1:2000.5"},
	{"quoted thousands", "", "0.5,\"1,250\"\n1,2\n", "x>y 0.5:1250 1:2"},
	{"spaced thousands", "", "0;1\u202f250\n1;2 000,5\n", "x>y 0:1250 1:2000.5"},
	{"decided as decimals", "decimal=,", "0;1,250\n1;2\n", "x>y 0:1.25 1:2"},
	{"decided as thousands", "decimal=.", "0;1,250\n1;2\n", "x>y 0:1250 1:2"},
	{"first", "duplicates=first", "1,5\n0,0\n1,6\n1,10\n", "x>y 0:0 1:5"},
	{"last", "duplicates=last", "1,5\n1,6\n1,10\n0,0\n", "x>y 0:0 1:10"},
	{"mean", "duplicates=mean", "1,5\n0,0\n1,6\n1,10\n", "x>y 0:0 1:7"},
	{"slopes", "slopes", "from,rate\n100,0.4\n0,0.1\n", "from>rate 0:0 100:10 101:10.4"},
	{"one slope", "slopes", "2,3\n", "x>y 2:0 3:3"},
	{"matrix", "grid", "Map\nRev,3\n,10,20,30\n0,1,2,3\n1.5,4,5,6\n", grid23},
	{"matrix descending", "grid", "a b;30;20;10\n1,5;6;5;4\n0;3;2;1\n", grid23},
	{"matrix without a corner", "grid", "   10 20 30\n0 1 2 3\n1.5 4 5 6\n", grid23},
	{"matrix with a long corner", "grid", "a / b 10 20 30\n0 1 2 3\n1.5 4 5 6\n", grid23},
	{"matrix offset", "grid", ",,10,20,30\n,0,1,2,3\n,1.5,4,5,6\n", grid23},
	{"matrix with labels", "grid", ",,speed\n,,10,20,30\nload,0,1,2,3\n,1.5,4,5,6\n", grid23},
	{"matrix at a row", "grid|header-row=2", "a,b,c,d\n0,10,20,30\n0,1,2,3\n1.5,4,5,6\n", grid23},
	{"matrix with names", "grid", "rpm\\load,10,20,30\n0,1,2,3\n1.5,4,5,6\n", "rpm,load" + gridValues},
	{"matrix with spaced names", "grid", "n \\ p 10 20 30\n0 1 2 3\n1.5 4 5 6\n", "n,p" + gridValues},
	{"matrix with an input y", "grid", "y\\x,0,1\n0,1,2\n1,4,5\n", "y,x>z (0, 1) (0, 1) (1, 2, 4, 5)"},
	{"matrix with repeats", "grid|duplicates=mean", ",30,10,20,30\n1.5,6,4,5,6\n0,1,1,2,2\n0,4,1,2,5\n", grid23},
	{"one column", "grid", ",7\n1,3\n2,5\n4,13\n", "x1,x2>y 1:3 2:5 4:13"},
	{"one column, named", "grid", "Map\na\\b;7\n1;3\n2;5\n4;13\n", "a,b>y 1:3 2:5 4:13"},
	{"one column between blanks", "grid", "  7\n1 3\n2 5\n4 13\n", "x1,x2>y 1:3 2:5 4:13"},
	{"one row", "grid", ",1,2,4\n7,3,5,13\n", "x1,x2>y 1:3 2:5 4:13"},
	{"one value in a long grid", "x=1|x=2|y=3", "7,1,3\n7,2,5\n7,4,13\n", "x1,x2>y 1:3 2:5 4:13"},
	{"motor", "", "; comment\nM100 54 400 P 1.2 2.5 XY\n0.1 900\n2 0\n", "x>y 0.1:900 2:0"},
	{"motor with digits", "", ";2003, a;b\n26H90 29 124 6-10-14 .1 .2 C T\n\t0.1\t900 ; top\n 2 0\n;\n", "x>y 0.1:900 2:0"},
	{"Fortran comments", "y=Cl", "! Alpha Cl Cd\n-1 0.5 0\n! stall\n2 3 0 ! peak\n4.5 -7 0\n", "Alpha>Cl" + curve},
	{"units in a comment", "", "! t v\n! (s) (m)\n-1 0.5\n2 3\n4.5 -7\n", "t>v" + curve},
	{"starred header", "", "* t v\n-1 0.5\n2 3\n4.5 -7\n", "t>v" + curve},
	{"a number as a name", "header-row=1|y=50", "t,25,50\n-1,0,0.5\n2,0,3\n4.5,0,-7\n", "t>50" + curve},
	{"long grid", "x=1|x=2|y=3", "1.5,30,6\n0,10,1\n1.5,10,4\n0,20,2\n1.5,20,5\n0,30,3\n", grid23},
}

func TestClean(t *testing.T) {
	for _, c := range clean {
		if table, err := Read(c.text, flags(c.flags)); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := describe(table); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		open := func() (io.Reader, error) { return strings.NewReader(c.text), nil }
		if table, err := ReadLarge(open, flags(c.flags)); err != nil || describe(table) != c.want {
			t.Errorf("%s: differs as a stream: %v", c.name, err)
		}
	}
}

// The message must hold each part of want, which | separates.
var refused = []struct{ flags, text, want string }{
	{"", "", "no rows"},
	{"", "t,v\n", "line 1|two or more numbers"},
	{"", "1\n2\n3\n", "two or more numbers"},
	{"", "t,v\n1,2\n", "two different values"},
	{"", "PK\x03\x04\x00\x00", "not text"},
	{"", "t,v\n0,1\n\n0,2\n1,1\n", "line 2|line 4|--duplicates"},
	{"", "t,v\n0,1\nsecond run\n2,3\n", "line 3|between rows"},
	{"", "t,v\n0,1\n2,3\nTotal,4\n", "line 4|Total"},
	{"", "t,v\n0,1\n2,3\nabc,def\n", "line 4|abc"},
	{"", "t,v\nNaN,NaN\n0,1\n2,3\n", "line 2|finite"},
	{"", "t,v\n1O,2O\n0,1\n2,3\n", "line 2|1O"},
	{"", "t,v\n5,abc\nremark\n0,1\n2,3\n", "line 2|abc"},
	{"", "t,v\n5;6\n0,1\n2,3\n", "line 2|5;6"},
	{"", "t,v\n0,1\n2,3\n4\n", "line 4|empty"},
	{"", "t,v\n0 V,1 A\n2 V,3 A\n", "line 2|0 V"},
	{"", "t,v\n0,1,5\n2,3,5\n", "line 2 has 3 cells|quote"},
	{"y=2", "t,v\n0,1\n2,3,500\n", "line 3 has 3 cells"},
	{"y=2", "0,1,500\n2,3\n", "line 2 has 2 cells"},
	{"y=2", "t u v\n0 1 2\n1 3\n", "line 3 has 2 cells"},
	{"y=u", "t\tu\tv\n0\t1\t2\n1\t\t3\n", "line 3|empty"},
	{"", "0\t1\n1\t2 k\n", "line 2"},
	{"", "0;1,250\n1;2\n", "line 1|ambiguous|--decimal ,|--decimal ."},
	{"", "0;950\n1;1.250\n", "line 2|ambiguous"},
	{"", "0,5;1.250\n1;2.125\n", "line 1|ambiguous"},
	{"", "0;1,5\n1;2.5\n", "line 2|decimal mark"},
	{"", "0,1\n1,1e5001\n", "line 2|limit"},
	{"", "0,1\n1," + strings.Repeat("7", 1001), "line 2|limit"},
	{"", "0,1\n1,1/0\n", "line 2|denominator"},
	{"", "t,u,v\n0,1,2\n", `1 "t", 2 "u", 3 "v"|--y`},
	{"y=w", "t,u,v\n0,1,2\n", `"w"|1 "t", 2 "u", 3 "v"`},
	{"y=4", "t,u,v\n0,1,2\n", "--y 4|position"},
	{"y=u", "t,u,u\n0,1,2\n", "several columns"},
	{"y=v", ",t,v\n0,1,2\n1,3,4\n", "--x"},
	{"x=t|y=1", "t,v\n0,1\n", "twice"},
	{"y=3", "t,25,50\n0,1,2\n1,2,3\n", "--header-row 1"},
	{"header-row=9", "t,v\n0,1\n", "past the last line"},
	{"header-row=-1", "t,v\n0,1\n", "--header-row"},
	{"sheet=a", "0,1\n1,2\n", "--sheet"},
	{"grid|slopes", "0,1\n1,2\n", "--slopes"},
	{"x=1|x=2|slopes", "0,1\n1,2\n", "--slopes"},
	{"grid|y=2", "0,1\n1,2\n", "--grid"},
	{"duplicates=max", "0,1\n1,2\n", "--duplicates"},
	{"delimiter=.", "0,1\n1,2\n", "--delimiter"},
	{"decimal=;", "0,1\n1,2\n", "--decimal"},
	{"delimiter=,|decimal=,", "0,1\n1,2\n", "both"},
	{"grid", "a,1O,2O\n0,1,2\n1,3,4\n2,5,6\n", "line 1|1O"},
	{"grid", "a,b,c\n0,1,2\n1,3,4\n2,5,6\n", "line 1|first row"},
	{"grid", ",1,2\nO,1,2\n1,3,4\n2,5,6\n", "line 2|O"},
	{"grid", ",1,2\n0,1\n1,3,4\n2,5,6\n", "line 2"},
	{"grid", ",1,2\n0,1,2\n1,3,4,5\n", "line 3"},
	{"grid", ",1,2,3\n,1,2,3\n1,3,4,5\n2,5,6,7\n", "line 2, column 1 is empty"},
	{"grid", ",,2,3\n0,1,2,3\n1,3,4,5\n", "line 2"},
	{"x=1|y=2", "O 1 a b\n1 2 a b\n2 0 a b\n", "line 1"},
	{"x=t|y=v", "name,t,v\na,0,1\nb,2,3\nTotal,2,4\n", "line 4|summary"},
	{"grid", ",1,1\n0,1,2\n1,3,4\n", "--duplicates"},
	{"grid", ",1\n0,2\n", "two different values"},
	{"grid", "1,3\n2,5\n4,13\n", "corner|leave out --grid"},
	{"grid", ",0,1\n0,1,2\n1,2,\n", `"x1" = 1, "x2" = 1|line 3, column 3 is empty`},
	{"grid", ",0,1\n0,1\n1,2,3\n", "line 2, column 3 is empty"},
	{"", "A8 18 70 3 0.1 0.2 E\n0.1 9\n2 0\n;\nB6 18 70 3 0.1 0.2 E\n0.1 8\n1 0\n", "line 5|second motor"},
	{"", "A8 18 70 3 0.1 0.2 E\n0.1 9O\n2 0\n", "line 2|9O"},
	{"", "t,v\n2024-01-01,1\n2024-01-02,3\n", "line 2|date"},
	{"", "0,0\n!5,1\n2,3\n", "line 2"},
	{"x=1|x=2|y=3", "0,0,1\n0,1,1\n1,0,1\n", "1 of its 4|(1, 1)"},
}

func checkRefusal(t *testing.T, name string, err error, want string) {
	t.Helper()
	for part := range strings.SplitSeq(want, "|") {
		if err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), part) {
			t.Errorf("%.80q: got %v, want an error with %q", name, err, part)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		_, err := Read(c.text, flags(c.flags))
		checkRefusal(t, c.text, err, c.want)
	}
}

func TestNoAdviceRepeatsAFlag(t *testing.T) {
	for _, c := range [][2]string{
		{"delimiter=;", "0,1\n2,3\n"},
		{"delimiter=;", "0;1\n2,3,4\n5;6\n"},
		{"decimal=,", "0;1,5\n1;2.5\n"},
		{"header-row=1", "t,v\n0,1\n2,abc\n"},
		{"header-row=1|y=v", "a b c\n0 1\n2 3\n"},
		{"header-row=1|grid", ",1,2\n0,1,2\n1,3,4,5\n"},
		{"duplicates=refuse", "0,1\n0,2\n"},
		{"x=1", "0,1,2\n1,2,3\n"},
	} {
		flag, _, _ := strings.Cut(c[0], "=")
		if _, err := Read(c[1], flags(c[0])); err == nil || strings.Contains(err.Error(), "--"+flag) {
			t.Errorf("%q with %s: got %v", c[1], c[0], err)
		}
	}
}

func TestNoDamagedRowIsDropped(t *testing.T) {
	for _, bad := range []string{"NaN", "-inf", "#N/A", "#DIV/0!", "#####", "1O", "l0", "abc", "1.2.3", "--1", "%5", "?", "0x10", "1_0", ""} {
		for _, delimiter := range []string{",", ";", "\t", " ", "|"} {
			for _, top := range []string{"", "t" + delimiter + "v\n"} {
				for cell := range 6 {
					cells := []string{"0", "1", "2", "5", "3", "4"}
					cells[cell] = bad
					text := top
					for row := range slices.Chunk(cells, 2) {
						text += strings.Join(row, delimiter) + "\n"
					}
					_, err := Read(text, Options{})
					checkRefusal(t, text, err, fmt.Sprintf("line %d", cell/2+1+strings.Count(top, "\n")))
				}
			}
		}
	}
}

func TestNotes(t *testing.T) {
	table, err := Read("Title\nt;v\n0;0,5\n#1;9\n2;3\n2;3\n4;5\n4;6\nThe end\n", flags("duplicates=last"))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		`delimiter ";"`, "decimal comma", `skipped line 1 ("Title"): text above the data`, `skipped line 4 ("1;9"): commented out`,
		`skipped line 9 ("The end"): text below the data`, "repeated rows read once: 1",
		`took the last value where rows conflict: "t" = 4 has "v" = 5 in line 7 and 6 in line 8`,
	}
	if !slices.Equal(table.Notes, want) || table.Rows != 5 || table.Points != 3 {
		t.Errorf("got %d rows, %d points, notes %q", table.Rows, table.Points, table.Notes)
	}
}

func TestSortBeyondFloats(t *testing.T) {
	for _, x := range []string{"1.000000000000000000000%03d", "%de400", "%de-400"} {
		var text strings.Builder
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(200) {
			fmt.Fprintf(&text, x+",%d\n", i, i)
		}
		if table, err := Read(text.String(), Options{}); err != nil || table.Points != 200 || len(table.Splines[0].Knots) != 0 {
			t.Errorf("%s: the points of a line did not give a line: %v", x, err)
		}
	}
}

func TestLimits(t *testing.T) {
	_, err := Read("0,0\n"+strings.Repeat("1\n", fault.MaxRows), Options{})
	checkRefusal(t, "rows", err, "limit of 20000000 rows")
	_, err = Read("0,0\n1"+strings.Repeat(",", 1<<20+1), flags("delimiter=,"))
	checkRefusal(t, "columns", err, "line 2|limit")
	_, err = Read(strings.Repeat("1;", records.MaxColumns+1)+"1\n", Options{})
	checkRefusal(t, "columns without a flag", err, "line 1|limit of 1048576 columns")
	const wide = 100_000
	_, err = Read(strings.Repeat(strings.Repeat("1,", wide)+"1\n", fault.MaxRows/wide+2), flags("grid|delimiter=,"))
	checkRefusal(t, "nodes", err, "201 x 100000|limit of 20000000 nodes")
}

func FuzzRead(f *testing.F) {
	for _, c := range clean {
		f.Add(c.text, c.flags)
	}
	for _, c := range refused {
		f.Add(c.text, c.flags)
	}
	f.Fuzz(func(t *testing.T, text, options string) {
		table, err := Read(text, flags(options))
		switch {
		case err != nil:
			checkRefusal(t, text, err, " ")
		case table.Grid == nil:
			checkRoundTrip(t, table.Inputs[0], table.Outputs[0], table.Splines[0], table.Domain[table.Varying[0]])
		case len(table.Grid.Values[0]) != table.Points:
			t.Errorf("%d values at %d nodes", len(table.Grid.Values[0]), table.Points)
		}
	})
}
