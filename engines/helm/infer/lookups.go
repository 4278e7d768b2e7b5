// Finds the kinds that a chart's templates look up.

package infer

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"homeostat-engines/helm/chart"
)

// Lookups lists the calls of lookup whose kind is a literal. One whose namespace is a literal has that too.
func Lookups(root *chart.Chart) []Access {
	var found []Access
	for c := range root.All() {
		for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
			if !strings.Contains(c.Templates[name], "lookup") {
				continue
			}
			trees, tree := map[string]*parse.Tree{}, parse.New(name)
			tree.Mode = parse.SkipFuncCheck
			// Rendering reports a template that does not parse.
			if _, err := tree.Parse(c.Templates[name], "", "", trees); err == nil {
				for _, name := range slices.Sorted(maps.Keys(trees)) {
					found = append(found, lookupsIn(trees[name].Root)...)
				}
			}
		}
	}
	return Merge(found)
}

func lookupsIn(node parse.Node) (found []Access) {
	var inner []parse.Node
	branches := func(branch parse.BranchNode) []parse.Node {
		return []parse.Node{branch.Pipe, branch.List, branch.ElseList}
	}
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			inner = node.Nodes
		}
	case *parse.PipeNode:
		if node != nil {
			for _, command := range node.Cmds {
				found, inner = append(found, lookupOf(command.Args)...), append(inner, command.Args...)
			}
		}
	case *parse.ActionNode:
		inner = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		inner = []parse.Node{node.Pipe}
	case *parse.ChainNode:
		inner = []parse.Node{node.Node}
	case *parse.IfNode:
		inner = branches(node.BranchNode)
	case *parse.RangeNode:
		inner = branches(node.BranchNode)
	case *parse.WithNode:
		inner = branches(node.BranchNode)
	}
	for _, node := range inner {
		found = append(found, lookupsIn(node)...)
	}
	return found
}

func lookupOf(words []parse.Node) []Access {
	if function, _ := words[0].(*parse.IdentifierNode); function == nil || function.Ident != "lookup" {
		return nil
	}
	literal := func(at int) []string {
		if at < len(words) {
			if text, isText := words[at].(*parse.StringNode); isText && text.Text != "" {
				return []string{text.Text}
			}
		}
		return nil
	}
	found := served(strings.Join(literal(2), ""), literal(1))
	for at := range found {
		found[at].Namespaces = literal(3)
	}
	return slices.DeleteFunc(found, func(a Access) bool { return a.Name == "" })
}
