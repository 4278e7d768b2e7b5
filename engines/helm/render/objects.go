// Reads rendered text as Kubernetes objects, and knows the order in which Helm installs them.

package render

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"homeostat"
	"homeostat-engines/helm/chart"
)

// An Object is one that a chart renders.
type Object struct {
	homeostat.Object
	// Origin is the file that it comes from.
	Origin string
	// Digest is of the text that it was read from.
	Digest string
}

// Kind is its type.
func (o Object) Kind() homeostat.Kind {
	return homeostat.Kind{APIVersion: o.Text("apiVersion"), Kind: o.Text("kind")}
}

// Annotation returns the words of an annotation that is a list with commas.
func (o Object) Annotation(key string) []string {
	isGap := func(r rune) bool { return r == ',' || r == ' ' }
	return strings.FieldsFunc(strings.ToLower(o.Text("metadata", "annotations", key)), isGap)
}

// Parse reads a stream of YAML documents.
func Parse(origin, text string) ([]Object, error) {
	var objects []Object
	for _, document := range chart.Documents(text) {
		// Helm ends each document with a line break, which a block scalar at its end keeps.
		document = strings.TrimLeft(document, " \t\r\n") + "\n"
		body, err := parseDocument(document)
		if err == nil && len(body) > 0 {
			objects, err = appendObjects(objects, Object{body, origin, Digest(document)})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: in its output: %w", origin, err)
		}
	}
	return objects, nil
}

func parseDocument(document string) (body homeostat.Object, err error) {
	text, err := yaml.YAMLToJSON([]byte(document))
	if err != nil {
		return nil, err
	}
	if DecodeJSON(text, &body) != nil {
		return nil, errors.New("a document is not a map")
	}
	return body, nil
}

// DecodeJSON keeps numbers as [json.Number], since a float64 would round a large integer.
func DecodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func appendObjects(objects []Object, object Object) (_ []Object, err error) {
	if _, hasItems := object.Object["items"]; hasItems && strings.HasSuffix(object.Text("kind"), "List") {
		for _, item := range object.Objects("items") {
			if objects, err = appendObjects(objects, Object{item, object.Origin, object.Digest}); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
	if prefix := object.Text("metadata", "generateName"); prefix != "" && object.Get("metadata", "name") == nil {
		// A child needs a name that is the same in every pass.
		object.Object.Object("metadata")["name"] = prefix + Digest(prefix)[:5]
	}
	ref := object.Ref()
	if ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" {
		return nil, errors.New("an object needs an apiVersion, a kind and a metadata.name, each as text")
	}
	if ref.APIVersion == "v1" && ref.Kind == "Secret" {
		moveStringData(object.Object)
	}
	return append(objects, object), nil
}

// moveStringData gives a Secret the form that it has in the cluster. The host refuses what is not text.
func moveStringData(secret homeostat.Object) {
	plain := secret.Object("stringData")
	for key, value := range plain {
		if text, isText := value.(string); isText {
			if secret["data"] == nil {
				secret["data"] = map[string]any{}
			}
			if data := secret.Object("data"); data != nil {
				data[key] = base64.StdEncoding.EncodeToString([]byte(text))
				delete(plain, key)
			}
		}
	}
	if plain != nil && len(plain) == 0 {
		delete(secret, "stringData")
	}
}

// The kinds in Helm's order, in three groups. Those of one group can be written at once.
var (
	foundations = strings.Fields(`PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget
		ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition
		ClusterRole ClusterRoleBinding Role RoleBinding Service`)
	workloads = strings.Fields(`DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler
		StatefulSet Job CronJob IngressClass Ingress`)
	extensions   = strings.Fields(`APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration`)
	installOrder = slices.Concat(foundations, workloads, extensions)
)

// Tiers is how many values [Tier] has.
const Tiers = 3

// Tier is 0 for what others depend on, 2 for what makes the API server call a workload, and 1 for the rest.
func Tier(kind string) int {
	switch {
	case slices.Contains(foundations, kind):
		return 0
	case slices.Contains(extensions, kind):
		return 2
	}
	return 1
}

func byInstallOrder(a, b Object) int {
	rank := func(kind string) uint { return uint(slices.Index(installOrder, kind)) } // an unknown kind goes last
	return cmp.Or(cmp.Compare(rank(a.Text("kind")), rank(b.Text("kind"))), strings.Compare(a.Text("kind"), b.Text("kind")))
}
