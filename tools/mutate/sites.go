package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// edit replaces a stretch of the source, which is empty for an insertion.
type edit struct {
	from, to token.Pos
	text     string
}

// mutant is one change to the source. Its number is its position in the list of all, counting from 1.
type mutant struct {
	at     token.Position
	change string
}

// rewriter puts calls of package mutant around the operators and constants of a file.
// Every edit at the end of an expression is a closing bracket, so that their order does not matter.
type rewriter struct {
	files   *token.FileSet
	info    *types.Info
	mutants *[]mutant
	edits   []edit
}

// add numbers the mutants at a place, and returns the number of the first.
func (r *rewriter) add(at token.Pos, changes ...string) int {
	first := len(*r.mutants) + 1
	for _, change := range changes {
		*r.mutants = append(*r.mutants, mutant{r.files.Position(at), change})
	}
	return first
}

func (r *rewriter) replace(from, to token.Pos, format string, args ...any) {
	r.edits = append(r.edits, edit{from, to, fmt.Sprintf(format, args...)})
}

// wrap makes an expression the last argument of a function of package mutant.
func (r *rewriter) wrap(e ast.Expr, function string, id int) {
	r.replace(e.Pos(), e.Pos(), "mutant.%s(%d, ", function, id)
	r.replace(e.End(), e.End(), ")")
}

// visit rewrites a node, and reports whether to go on into its parts.
func (r *rewriter) visit(node ast.Node) bool {
	if e, ok := node.(ast.Expr); ok {
		switch known := r.info.Types[e]; {
		case known.IsType():
			return false
		case known.Value != nil:
			r.constant(e, known.Type)
			return false
		}
	}
	switch n := node.(type) {
	case *ast.GenDecl:
		return n.Tok == token.VAR
	case *ast.KeyValueExpr: // a key of an array must stay constant
		ast.Inspect(n.Value, r.visit)
		return false
	case *ast.BinaryExpr:
		r.binary(n)
	case *ast.UnaryExpr:
		r.unary(n)
	case *ast.AssignStmt:
		if (n.Tok == token.ADD_ASSIGN || n.Tok == token.SUB_ASSIGN) && r.is(n.Lhs[0], types.IsNumeric) {
			r.wrap(n.Rhs[0], "Signed"+r.typeArgument(n.Lhs[0]), r.add(n.TokPos, n.Tok.String()+" with the other sign"))
		}
	case *ast.CallExpr:
		r.builtin(n)
	case *ast.SelectorExpr:
		r.selector(n)
	}
	return true
}

func (r *rewriter) is(e ast.Expr, kind types.BasicInfo) bool {
	basic, ok := r.info.TypeOf(e).Underlying().(*types.Basic)
	return ok && basic.Info()&kind != 0
}

// typeArgument spells out a predeclared type, which could not be inferred from an untyped constant.
func (r *rewriter) typeArgument(e ast.Expr) string {
	if basic, ok := r.info.TypeOf(e).(*types.Basic); ok {
		return "[" + types.Default(basic).String() + "]"
	}
	return ""
}

func (r *rewriter) constant(e ast.Expr, t types.Type) {
	text := types.ExprString(e)
	_, named := t.(*types.Named)
	_, literal := e.(*ast.BasicLit)
	switch {
	case r.is(e, types.IsBoolean):
		r.wrap(e, "Flip", r.add(e.Pos(), text+" negated"))
	case r.is(e, types.IsNumeric) && (!named || !literal):
		r.wrap(e, "Constant"+r.typeArgument(e), r.add(e.Pos(), text+" plus 1", text+" minus 1"))
	}
}

// operators lists the function for each operator, and what its mutants have in the operator's place.
var operators = map[token.Token][]string{
	token.LSS: {"Less", "<=", ">"},
	token.LEQ: {"AtMost", "<", ">="},
	token.GTR: {"Greater", ">=", "<"},
	token.GEQ: {"AtLeast", ">", "<="},
	token.ADD: {"Plus", "-"},
	token.SUB: {"Minus", "+"},
	token.MUL: {"Times", "+"},
	token.QUO: {"Over", "*"},
}

func (r *rewriter) binary(e *ast.BinaryExpr) {
	op := e.Op.String()
	switch e.Op {
	case token.EQL, token.NEQ:
		r.wrap(e, "Flip", r.add(e.OpPos, op+" negated"))
	case token.LAND, token.LOR: // by De Morgan's law, each becomes the other when it and its operands are negated
		id := r.add(e.OpPos, "&& and || swapped")
		r.wrap(e, "Flip", id)
		r.wrap(e.X, "Flip", id)
		r.wrap(e.Y, "Flip", id)
	default:
		others := operators[e.Op]
		if others == nil || !r.is(e.X, types.IsNumeric) {
			return
		}
		var changes []string
		for _, other := range others[1:] {
			changes = append(changes, op+" as "+other)
		}
		r.wrap(e, others[0]+r.typeArgument(e.X), r.add(e.OpPos, changes...))
		r.replace(e.OpPos, e.OpPos+token.Pos(len(op)), ",")
	}
}

func (r *rewriter) unary(e *ast.UnaryExpr) {
	if function := map[token.Token]string{token.NOT: "Not", token.SUB: "Negative"}[e.Op]; function != "" {
		r.wrap(e, function, r.add(e.OpPos, e.Op.String()+" left out"))
		r.replace(e.OpPos, e.OpPos+1, "")
	}
}

func (r *rewriter) builtin(call *ast.CallExpr) {
	function := map[string]string{"min": "Min", "max": "Max"}[types.ExprString(call.Fun)]
	if function != "" && len(call.Args) == 2 && r.info.Types[call.Fun].IsBuiltin() {
		id := r.add(call.Pos(), "min and max swapped")
		r.replace(call.Pos(), call.Lparen+1, "mutant.%s%s(%d, ", function, r.typeArgument(call), id)
	}
}

// methods lists the function for each method of exact numbers and forms, and what its mutant does.
var methods = map[string][2]string{
	"Add": {"Add", "as Sub"}, "Sub": {"Sub", "as Add"}, "Mul": {"Mul", "as Div"}, "Div": {"Div", "as Mul"},
	"Neg": {"Neg", "left out"}, "Abs": {"Abs", "left out"}, "Inv": {"Inv", "left out"}, "Less": {"Below", "reversed"},
}

// partners lists names that may take each other's place, as in rat.Max, rat.One and the gates of a circuit.
var partners = map[string]string{"Max": "Min", "Min": "Max", "One": "Zero", "Zero": "One"}

func (r *rewriter) selector(e *ast.SelectorExpr) {
	name := e.Sel.Name
	if method, ok := methods[name]; ok && r.info.Types[e.X].IsValue() && isExact(r.info.TypeOf(e.X)) {
		r.replace(e.Pos(), e.Pos(), "mutant.%s(%d, ", method[0], r.add(e.Sel.Pos(), name+" "+method[1]))
		r.replace(e.X.End(), e.End(), ")")
	}
	if owner, ok := e.X.(*ast.Ident); ok && partners[name] != "" && r.hasPartner(owner, e) {
		id := r.add(e.Sel.Pos(), name+" as "+partners[name])
		r.replace(e.Pos(), e.End(), "mutant.Pick(%d, %s.%s, %[2]s.%[4]s)", id, owner, name, partners[name])
	}
}

func isExact(t types.Type) bool {
	name := types.TypeString(t, (*types.Package).Name)
	return name == "rat.Rat" || name == "linear.Form"
}

func (r *rewriter) hasPartner(owner *ast.Ident, e *ast.SelectorExpr) bool {
	if imported, ok := r.info.Uses[owner].(*types.PkgName); ok {
		partner := imported.Imported().Scope().Lookup(partners[e.Sel.Name])
		return partner != nil && types.Identical(partner.Type(), r.info.TypeOf(e))
	}
	return types.TypeString(r.info.TypeOf(owner), (*types.Package).Name) == "*circuit.Circuit"
}
