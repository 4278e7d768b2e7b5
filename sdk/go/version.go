// The other versions of a CRD, and conversion to and from the one that is stored.

package homeostat

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
)

// A Version is a version of a [CRD] beside the one that is stored. Its objects are of type V, and the stored
// ones of type S. Any two versions meet through the stored one.
//
// Each function gives the spec, the status, the labels and the annotations. The rest of the metadata and the
// conditions carry over by themselves. Keep in an annotation what one version has no field for, or it is lost
// when a client of that version writes the object back.
type Version[V, S any] struct {
	APIVersion string // such as example.com/v1alpha1
	ToStored   func(V) (S, error)
	FromStored func(S) (V, error)
	Columns    []Column
	Scale      *Scale
	// Deprecated is a warning for each client that uses the version.
	Deprecated string
	// Unserved stops serving it. Objects that were stored in it are still converted.
	Unserved bool
}

// AnyVersion is a [Version], whatever its types.
type AnyVersion interface {
	apiVersion() string
	entry(stored CRD) (Object, error)
	toStored(object Object, as string) (Object, error)
	fromStored(object Object) (Object, error)
}

func (v Version[V, S]) apiVersion() string {
	return v.APIVersion
}

func (v Version[V, S]) entry(stored CRD) (Object, error) {
	if v.ToStored == nil || v.FromStored == nil || reflect.TypeFor[S]() != reflect.TypeOf(stored.Type) {
		return nil, fmt.Errorf("the version %s needs ToStored and FromStored, for the type %T", v.APIVersion, stored.Type)
	}
	kind := Kind{APIVersion: v.APIVersion, Kind: stored.Kind.Kind}
	entry, err := CRD{Kind: kind, Type: *new(V), Description: stored.Description, Columns: v.Columns, Scale: v.Scale}.version()
	if err != nil {
		return nil, err
	}
	entry["served"], entry["storage"] = !v.Unserved, false
	maps.Copy(entry, Object{"deprecated": v.Deprecated != "", "deprecationWarning": v.Deprecated}.sparse())
	return entry, nil
}

func (v Version[V, S]) toStored(object Object, as string) (Object, error) {
	return converted(object, as, v.ToStored)
}

func (v Version[V, S]) fromStored(object Object) (Object, error) {
	return converted(object, v.APIVersion, v.FromStored)
}

func (p Plugin) convert(object Object, wanted string) (Object, error) {
	have, kind := object.Text("apiVersion"), object.Text("kind")
	var crd CRD
	for _, candidate := range p.CRDs {
		if candidate.Kind.Kind == kind && path.Dir(candidate.Kind.APIVersion) == path.Dir(have) {
			crd = candidate
		}
	}
	if have == wanted {
		return object, nil
	}
	for step, apiVersion := range []string{have, wanted} {
		var err error
		switch at := slices.IndexFunc(crd.Versions, func(v AnyVersion) bool { return v.apiVersion() == apiVersion }); {
		case apiVersion == crd.Kind.APIVersion:
		case at < 0:
			err = &Failure{Reason: "NoConversion", Message: "the plugin has no version " + apiVersion + " of " + kind}
		case step == 0:
			object, err = crd.Versions[at].toStored(object, crd.Kind.APIVersion)
		default:
			object, err = crd.Versions[at].fromStored(object)
		}
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}

// converted is what convert gives, with what carries over from source, and without what its type only made up.
func converted[From, To any](source Object, apiVersion string, convert func(From) (To, error)) (Object, error) {
	var from From
	if err := decodeObject(encode(source), &from); err != nil {
		return nil, err
	}
	to, err := convert(from)
	if err != nil {
		return nil, err
	}
	object, metadata := plain(to), objectOf(source["metadata"])
	if given := object.Object("metadata"); given != nil {
		for _, key := range []string{"labels", "annotations"} {
			if metadata[key] = given[key]; len(given.Object(key)) == 0 {
				delete(metadata, key)
			}
		}
	}
	object["apiVersion"], object["kind"], object["metadata"] = apiVersion, source["kind"], metadata
	object["status"] = convertedStatus(source.Object("status"), object["status"], reflect.ValueOf(to))
	object = plain(object)

	// A null under a key that had none in the source is a nil, which stands for no field.
	written := map[string]bool{}
	forNulls(source, func(_ Object, key string) { written[key] = true })
	forNulls(object, func(holder Object, key string) {
		if !written[key] {
			delete(holder, key)
		}
	})
	return object, nil
}

func convertedStatus(old Object, given any, typed reflect.Value) Object {
	// The host keeps these, and they are the same in every version.
	hosts := []string{"conditions", "observedGeneration"}
	own := func(status any) Object {
		fields := objectOf(status)
		maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(hosts, key) })
		return fields
	}
	status := own(given)
	// A zero status is one that was written if the source had one, whatever the field's tag says.
	if typed.Kind() == reflect.Struct && typed.FieldByName("Status").IsValid() {
		field := typed.FieldByName("Status")
		status = own(field.Interface())
		if len(own(old)) == 0 && reflect.DeepEqual(status, own(reflect.Zero(field.Type()).Interface())) {
			clear(status)
		}
	}
	for _, key := range hosts {
		if old[key] != nil {
			status[key] = old[key]
		}
	}
	if old == nil {
		return status.orNil()
	}
	return status
}

func forNulls(value any, visit func(holder Object, key string)) {
	items, _ := value.([]any)
	for _, item := range items {
		forNulls(item, visit)
	}
	for key, field := range asObject(value) {
		if forNulls(field, visit); field == nil {
			visit(asObject(value), key)
		}
	}
}
