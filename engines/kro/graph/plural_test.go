package graph

import (
	"strings"
	"testing"

	"github.com/gobuffalo/flect"
)

func TestPluralsAreThoseOfKrosLibrary(t *testing.T) {
	const kinds = "App Database Cache Policy Gateway Proxy Deploy Key Ingress Status Prometheus Redis Postgres Settings " +
		"Mesh Batch Sandbox Matrix Index Repo Studio Mongo Silo Photo Quota Schema Metadata Lambda Media Shelf Analysis " +
		"Person Child Alias Queue Warehouse Archive EC2 StorageV2 Kubernetes Series"
	for kind := range strings.FieldsSeq(kinds) {
		if got, want := plural(kind), flect.Pluralize(strings.ToLower(kind)); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
