// Package infer works out from a chart's text what its plugin must declare: the kinds, the reads and the CRD's schema.
package infer

import (
	"cmp"
	"slices"
	"strings"

	"homeostat"
)

// An Access is a kind, with the namespaces that it is wanted in beside the parent's.
type Access struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"kind"`
	Namespaces []string `json:"namespaces"`
}

// Kind is the kind with its scope.
func (a Access) Kind() homeostat.Kind {
	return Scoped(a.APIVersion, a.Name)
}

// IsSameKind ignores the version.
func (a Access) IsSameKind(other Access) bool {
	return a.Name == other.Name && groupOf(a.APIVersion) == groupOf(other.APIVersion)
}

// Merge leaves one entry for each kind, with the version of its first and the namespaces of all.
func Merge(lists ...[]Access) (merged []Access) {
	for _, access := range slices.Concat(lists...) {
		at := slices.IndexFunc(merged, access.IsSameKind)
		if at < 0 {
			at, merged = len(merged), append(merged, Access{APIVersion: access.APIVersion, Name: access.Name})
		}
		if !access.Kind().ClusterScoped {
			merged[at].Namespaces = slices.Compact(slices.Sorted(slices.Values(append(merged[at].Namespaces, access.Namespaces...))))
		}
	}
	slices.SortFunc(merged, func(a, b Access) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.APIVersion, b.APIVersion))
	})
	return merged
}
