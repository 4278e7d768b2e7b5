// What a pass reads of the cluster: the parent's children, the served kinds, and what templates look up.

package release

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"homeostat"
	"homeostat-engines/helm/infer"
	"homeostat-engines/helm/render"
)

func hasReason(err error, reason string) bool {
	refusal, isHostError := errors.AsType[*homeostat.HostError](err)
	return isHostError && refusal.Reason == reason
}

// A child is decoded only when it is wanted whole.
type child struct {
	Metadata homeostat.Metadata
	text     json.RawMessage
}

func (r *release) childrenOf(kind homeostat.Kind) ([]child, error) {
	kind.ClusterScoped = false
	if children, known := r.children[kind]; known {
		return children, nil
	}
	texts, err := homeostat.Children[json.RawMessage](r.pass, kind)
	if err != nil {
		return nil, err
	}
	children := make([]child, len(texts))
	for at, text := range texts {
		if err := json.Unmarshal(text, &children[at]); err != nil {
			return nil, err
		}
		children[at].text = text
	}
	r.children[kind] = children
	return children, nil
}

// child returns the parent's child of this name, or nil.
func (r *release) child(target homeostat.Ref) (homeostat.Object, error) {
	children, err := r.childrenOf(homeostat.Kind{APIVersion: target.APIVersion, Kind: target.Kind})
	if hasReason(err, "NotServed") {
		return nil, nil
	}
	found := r.named(children, target)
	if found.text == nil {
		return nil, err
	}
	var object homeostat.Object
	err = render.DecodeJSON(found.text, &object)
	return object, err
}

// named returns the child that target names, or the zero value.
func (r *release) named(children []child, target homeostat.Ref) child {
	for _, child := range children {
		namespace := child.Metadata.Namespace
		if child.Metadata.Name == target.Name && (namespace == "" || namespace == cmp.Or(target.Namespace, r.parent.Namespace)) {
			return child
		}
	}
	return child{}
}

// checkKinds refuses a kind that could not be inferred, with the line that would add it.
func (r *release) checkKinds(objects []render.Object) error {
	for _, object := range objects {
		kind := object.Kind()
		if _, err := r.childrenOf(kind); hasReason(err, "Denied") {
			const problem = "%s: with these values it renders %s, which the plugin does not own. "
			if !r.permits(kind.Kind) {
				return homeostat.Invalid(problem+"options.exclude in plugin.yaml names it", object.Origin, kind)
			}
			const advice = "To allow that, add {apiVersion: %s, kind: %s} to options.owns in plugin.yaml"
			return homeostat.Invalid(problem+advice, object.Origin, kind, kind.APIVersion, kind.Kind)
		}
	}
	return nil
}

// apiVersions lists the built-in versions, and the chart's kinds that are served. A plugin cannot ask about other kinds.
func (r *release) apiVersions() ([]string, error) {
	versions := append(infer.BuiltInVersions(), r.config.APIVersions...)
	if !r.resolved.Mentions("APIVersions") {
		return versions, nil
	}
	for _, access := range r.permitted(infer.Merge(r.options.Owns, infer.Kinds(r.chart))) {
		if infer.IsBuiltIn(access.Kind()) {
			continue
		}
		switch _, err := r.childrenOf(access.Kind()); {
		case err == nil:
			versions = append(versions, access.APIVersion, access.APIVersion+"/"+access.Name)
		case !hasReason(err, "NotServed") && !hasReason(err, "Denied"):
			return nil, err
		}
	}
	return versions, nil
}

// lookup refuses a kind that the plugin does not read. If it only owned it, objects would look absent.
func (r *release) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	wanted := infer.Access{APIVersion: apiVersion, Name: kind}
	if r.readable == nil {
		r.readable = r.lookups()
	}
	at := slices.IndexFunc(r.readable, wanted.IsSameKind)
	isElsewhere := namespace != "" && namespace != r.parent.Namespace && !wanted.Kind().ClusterScoped
	if at < 0 || isElsewhere && !slices.Contains(r.readable[at].Namespaces, namespace) && !slices.Contains(r.readable[at].Namespaces, "*") {
		entry := fmt.Sprintf("apiVersion: %s, kind: %s", apiVersion, kind)
		if isElsewhere {
			entry += ", namespaces: [" + namespace + "]"
		}
		return nil, fmt.Errorf("the plugin may not look that up. To allow it, add {%s} to options.lookups in plugin.yaml", entry)
	}
	if name == "" {
		items, err := homeostat.Find[map[string]any](r.pass, homeostat.Query{Kind: wanted.Kind(), Namespace: namespace})
		list := []any{}
		for _, item := range items {
			list = append(list, withPlainNumbers(item))
		}
		return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "items": list}, err
	}
	object, err := homeostat.Get[map[string]any](r.pass, wanted.Kind().Ref(namespace, name))
	if object == nil {
		return map[string]any{}, err
	}
	return withPlainNumbers(*object).(map[string]any), nil
}

// withPlainNumbers gives templates the int64 and float64 that Helm's lookup does.
func withPlainNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key] = withPlainNumbers(inner)
		}
	case []any:
		for at, inner := range value {
			value[at] = withPlainNumbers(inner)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		number, _ := value.Float64()
		return number
	}
	return value
}
