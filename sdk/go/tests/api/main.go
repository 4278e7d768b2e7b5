// Prints the SDK's exported names with their signatures, one on each line, for sdk/go/check to hold against 1.0.txt.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A caller cannot tell if one of these changes.
var parameterName = regexp.MustCompile(`(\(|, )[a-z]\w* `)

func main() {
	compiler := importer.ForCompiler(token.NewFileSet(), "gc", compiled)
	for _, path := range []string{"homeostat", "homeostat/kinds"} {
		imported, err := compiler.Import(path)
		if err != nil {
			log.Fatal(err)
		}
		for _, name := range imported.Scope().Names() {
			if token.IsExported(name) {
				describe(imported.Name()+"."+name, imported.Scope().Lookup(name))
			}
		}
	}
}

func compiled(path string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-trimpath", "-export", "-f={{.Export}}", path)
	list.Stderr = os.Stderr
	file, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

func describe(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		fmt.Println(name, "const", text(object.Type()), "=", object.Val().ExactString())
	case *types.TypeName:
		describeType(name, object.Type())
	case *types.Var:
		fmt.Println(name, "var", text(object.Type()))
	default:
		fmt.Println(name, text(object.Type()))
	}
}

// describeType gives a line of its own to each part that a later release may add more of.
func describeType(name string, t types.Type) {
	switch shape := t.Underlying().(type) {
	case *types.Struct:
		fmt.Println(name, "type", text(t), "struct")
		for i, field := range slices.Collect(shape.Fields()) {
			role := "field"
			if field.Embedded() {
				role = "embedded"
			}
			if field.Exported() {
				fmt.Println(name+"."+field.Name(), role, strings.TrimSpace(text(field.Type())+" "+shape.Tag(i)))
			}
		}
	case *types.Interface:
		// Users may implement one that has only exported methods, so it cannot gain another.
		if slices.ContainsFunc(slices.Collect(shape.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			fmt.Println(name, "type", text(t), "sealed interface")
		} else {
			fmt.Println(name, "type", text(t), text(shape))
		}
	default:
		fmt.Println(name, "type", text(t), text(shape))
	}
	if named, ok := t.(*types.Named); ok {
		for method := range named.Methods() {
			if method.Exported() {
				fmt.Println(name+"."+method.Name(), "method of", text(method.Signature().Recv().Type()), text(method.Type()))
			}
		}
	}
}

func text(t types.Type) string {
	qualifier := func(p *types.Package) string {
		if p.Path() == "homeostat" {
			return ""
		}
		return p.Name()
	}
	return parameterName.ReplaceAllString(types.TypeString(t, qualifier), "$1")
}
