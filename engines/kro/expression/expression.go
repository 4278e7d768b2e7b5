// Package expression parses, checks and evaluates the CEL in a graph.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/parser"

	"homeostat-engines/kro/library"
	"homeostat-engines/kro/source"
)

var environment = sync.OnceValue(func() *cel.Env { return must(cel.NewEnv(library.Options()...)) })

// prattParser is for every pass. The environment's own is ANTLR, which would load its grammar in each.
var prattParser = sync.OnceValue(func() *parser.Parser {
	macros := parser.Macros(environment().Macros()...)
	return must(parser.NewParser(parser.EnablePrattParser(true), parser.EnableOptionalSyntax(true), macros))
})

// must is for what only a fault in this program can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An Expression is what stands between ${ and }.
type Expression struct {
	source.Place
	Text string
	// Variables are the names that it uses and does not bind itself.
	Variables []string
	// IsInText is true if text stands around it, so that it must give a string.
	IsInText bool

	omits   bool
	tree    *ast.AST
	program cel.Program
}

// parse notes a mistake at place. An expression that has one must not be evaluated.
func parse(text string, place source.Place) *Expression {
	e := &Expression{Place: place, Text: strings.TrimSpace(text)}
	tree, problems := prattParser().Parse(common.NewTextSource(e.Text))
	if found := problems.GetErrors(); len(found) > 0 {
		e.Failf("%s: %s", e, found[0].Message)
		return e
	}
	e.tree = tree
	e.findVariables(tree.Expr(), nil)
	return e
}

// Standalone reads a value that must be one expression and nothing else.
func Standalone(node *source.Node) *Expression {
	if text, _ := node.Scalar.(string); text != "" {
		text = strings.TrimSpace(text)
		if start, end := next(text, 0); start == 0 && end == len(text) {
			return parse(text[2:end-1], node.Place)
		}
	}
	node.Failf("%s must be one expression, as in ${...}", node.Name)
	return &Expression{Place: node.Place}
}

func (e *Expression) String() string {
	const longest = 120
	text := []rune(strings.Join(strings.Fields(e.Text), " "))
	if len(text) > longest {
		return "${" + string(text[:longest]) + "...}"
	}
	return "${" + string(text) + "}"
}

func (e *Expression) findVariables(node ast.Expr, bound []string) {
	var inner []ast.Expr
	switch node.Kind() {
	case ast.IdentKind:
		name := node.AsIdent()
		if !slices.Contains(bound, name) && !slices.Contains(e.Variables, name) {
			e.Variables = append(e.Variables, name)
		}
	case ast.SelectKind:
		inner = append(inner, node.AsSelect().Operand())
	case ast.ListKind:
		inner = node.AsList().Elements()
	case ast.MapKind:
		for _, entry := range node.AsMap().Entries() {
			inner = append(inner, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.CallKind:
		call := node.AsCall()
		e.omits = e.omits || call.FunctionName() == "omit"
		// In json.marshal(x), json is no variable.
		if call.IsMemberFunction() && !environment().HasFunction(call.Target().AsIdent()+"."+call.FunctionName()) {
			inner = append(inner, call.Target())
		}
		inner = append(inner, call.Args()...)
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		e.findVariables(loop.IterRange(), bound)
		e.findVariables(loop.AccuInit(), bound)
		bound = append(slices.Clip(bound), loop.IterVar(), loop.IterVar2(), loop.AccuVar())
		inner = append(inner, loop.LoopCondition(), loop.LoopStep(), loop.Result())
	}
	for _, each := range inner {
		e.findVariables(each, bound)
	}
}

// unescapeFields reads a__dash__b as a-b, and so on, as Kubernetes does.
func unescapeFields(tree *ast.AST) {
	build := ast.NewExprFactory()
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		selection := node.AsSelect()
		if !strings.Contains(selection.FieldName(), "__") {
			return
		}
		escapes := strings.NewReplacer("__dash__", "-", "__dot__", ".", "__slash__", "/", "__underscores__", "__", "__namespace__", "namespace")
		rebuild := build.NewSelect
		if selection.IsTestOnly() {
			rebuild = build.NewPresenceTest
		}
		node.SetKindCase(rebuild(node.ID(), selection.Operand(), escapes.Replace(selection.FieldName())))
	}))
}

// orderLoops makes each loop over a map go by its keys. In Go's order, a list or text made from one would never rest.
func orderLoops(tree *ast.AST) {
	build := ast.NewExprFactory()
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if node.Kind() == ast.ComprehensionKind {
			loop := node.AsComprehension()
			ordered := build.NewCall(ast.MaxID(tree), library.Ordered, loop.IterRange())
			node.SetKindCase(build.NewComprehensionTwoVar(node.ID(), ordered, loop.IterVar(), loop.IterVar2(),
				loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
		}
	}))
}

// A Scope holds the values of the variables. One that is not known yet is absent.
type Scope struct {
	Values map[string]any
	// HasSecrets keeps CEL's own words out of errors, since they may quote a value.
	HasSecrets bool
}

// ErrPending is in an error which only says that a field or an object is not there, or not yet.
var ErrPending = errors.New("has no value yet")

func (e *Expression) evaluate(scope Scope) (value ref.Val, err error) {
	if e.program == nil {
		unescapeFields(e.tree)
		orderLoops(e.tree)
		if e.program, err = environment().PlanProgram(e.tree); err != nil {
			return nil, e.errorf("cannot be run: %w", err)
		}
	}
	if value, _, err = e.program.Eval(scope.Values); err == nil {
		return value, nil
	}
	detail := err.Error()
	if scope.HasSecrets && !slices.Equal(e.Variables, []string{"schema"}) {
		detail = "the cause is not shown, since it may quote a Secret"
	}
	// cel-go does not export the type of these errors.
	for _, words := range []string{"no such key", "no such attribute", "index out of bounds"} {
		if strings.HasPrefix(err.Error(), words) {
			return nil, e.errorf("%w (%s)", ErrPending, detail)
		}
	}
	return nil, e.errorf("fails: %s", detail)
}

func (e *Expression) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s %w", e.Place, e, fmt.Errorf(format, args...))
}

// Value returns what [library.ToJSON] does.
func (e *Expression) Value(scope Scope) (any, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return nil, err
	}
	value, err := library.ToJSON(result)
	if _, isText := value.(string); err != nil {
		return nil, e.errorf("fails: %w", err)
	} else if e.IsInText && !isText {
		return nil, e.errorf(notText, result.Type().TypeName())
	}
	return value, nil
}

const (
	notText = "gives %s, and only a string can stand within text. Use string(...)"
	notBool = "gives %s, not true or false"
	notList = "gives %s, not a list"
)

// Bool takes null, and an optional without a value, for false.
func (e *Expression) Bool(scope Scope) (bool, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return false, err
	}
	value, err := library.ToJSON(result)
	if _, isBool := value.(bool); err != nil || !isBool && value != nil {
		return false, e.errorf(notBool, result.Type().TypeName())
	}
	return value == true, nil
}

// List returns items that are fit for a [Scope].
func (e *Expression) List(scope Scope) ([]ref.Val, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return nil, err
	}
	if optional, isOptional := result.(*types.Optional); isOptional && optional.HasValue() {
		result = optional.GetValue()
	}
	if _, isList := result.(traits.Lister); !isList {
		return nil, e.errorf(notList, result.Type().TypeName())
	}
	return library.Items(result), nil
}
