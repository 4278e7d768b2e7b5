// Takes over a release that Helm installed, with the values that Helm's render gave it.

package release

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/render"
	"homeostat/kinds"
)

// A helmRelease is Helm's record of one revision.
type helmRelease struct {
	Version int
	Info    struct{ Status string }
	Chart   struct {
		Metadata struct{ Name, Version string }
	}
	Config chart.Values

	Manifest string
	Hooks    []struct{ Manifest string }
}

func cannotAdopt(format string, args ...any) error {
	return &homeostat.Failure{Reason: "CannotAdopt", Message: fmt.Sprintf(format, args...), Retry: homeostat.OnChange}
}

// helmRelease returns the last revision of the release with the parent's name, or nil.
func (r *release) helmRelease() (*helmRelease, error) {
	const longestName = 53
	if !r.config.Adopt || len(r.parent.Name) > longestName {
		return nil, nil
	}
	query := homeostat.Query{Kind: kinds.Secret, Namespace: r.parent.Namespace, Labels: "owner=helm,status!=superseded,name=" + r.parent.Name}
	secrets, err := homeostat.Find[homeostat.Object](r.pass, query)
	if len(secrets) == 0 {
		return nil, err
	}
	revision := func(secret homeostat.Object) int {
		number, _ := strconv.Atoi(secret.Text("metadata", "labels", "version"))
		return number
	}
	last := slices.MaxFunc(secrets, func(a, b homeostat.Object) int { return revision(a) - revision(b) })
	found, err := decodeHelmRelease(last.Text("data", "release"))
	if err != nil {
		return nil, cannotAdopt("%s is not a record of Helm's: %v", last.Ref(), err)
	}
	if found.Info.Status == "uninstalled" {
		return nil, nil
	}
	return found, nil
}

func decodeHelmRelease(data string) (found *helmRelease, err error) {
	// Helm encodes it once more than the Secret does.
	twice := base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	text, err := gzip.NewReader(twice)
	if err != nil {
		return nil, err
	}
	found = new(helmRelease)
	return found, json.NewDecoder(text).Decode(found)
}

// checkSame refuses to adopt and to upgrade at once, since it could not tell a wanted change from a lost password.
func (r *release) checkSame(old *helmRelease) error {
	if old.Info.Status != "deployed" {
		return cannotAdopt("Helm's release is %s. Bring it to deployed first", old.Info.Status)
	}
	if had := old.Chart.Metadata; had.Name != r.chart.Name || had.Version != r.chart.Version {
		const advice = "Helm's release is of %s %s, and the plugin has %s %s. Adopt it with its own chart, and upgrade afterwards"
		return cannotAdopt(advice, had.Name, had.Version, r.chart.Name, r.chart.Version)
	}
	_, values, err := r.chart.Resolve(old.Config)
	if err != nil {
		return err
	}
	if path, differs := firstDifference(values, r.values); differs {
		return cannotAdopt("spec%s differs from Helm's release. Give the parent what `helm get values %s` prints, and change it afterwards", path, r.parent.Name)
	}
	return nil
}

func firstDifference(a, b any) (path string, differs bool) {
	left, isMap := a.(map[string]any)
	right, isAlsoMap := b.(map[string]any)
	if !isMap || !isAlsoMap {
		return "", !reflect.DeepEqual(a, b)
	}
	for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right)))) {
		if path, differs := firstDifference(left[key], right[key]); differs {
			return "." + key + path, true
		}
	}
	return "", false
}

// objectsOf returns what Helm rendered, but with the values that its Secrets have now.
func (r *release) objectsOf(old *helmRelease) ([]render.Object, error) {
	text := old.Manifest
	for _, hook := range old.Hooks {
		text += "\n---\n" + hook.Manifest
	}
	objects, err := render.Parse("Helm's release", text)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if !object.Ref().Is(kinds.Secret) && (!isHook(object) || neverRuns(object)) {
			continue
		}
		live, err := homeostat.Get[homeostat.Object](r.pass, r.refOf(object))
		if err != nil && !hasReason(err, "NotServed") {
			return nil, err
		}
		if live == nil || !r.isOf(*live, object) {
			continue
		}
		if isHook(object) {
			r.state.Inherited = append(r.state.Inherited, render.Digest(r.refOf(object)))
		}
		if object.Ref().Is(kinds.Secret) {
			object.Object["data"] = live.Get("data")
		}
	}
	return objects, nil
}

// isOf reports whether an object is the one that Helm made for this release. Helm does not mark a hook with its release.
func (r *release) isOf(live homeostat.Object, recorded render.Object) bool {
	if isHook(recorded) {
		return isHook(render.Object{Object: live})
	}
	return r.isMarkedByHelm(live)
}

func (r *release) isMarkedByHelm(live homeostat.Object) bool {
	annotations := live.Object("metadata", "annotations")
	return annotations.Text("meta.helm.sh/release-name") == r.parent.Name &&
		annotations.Text("meta.helm.sh/release-namespace") == r.parent.Namespace
}

// checkNoRestart compares each Pod template with the one that Helm rendered.
func (r *release) checkNoRestart(before []render.Object) error {
	for _, object := range r.objects {
		at := slices.IndexFunc(before, func(old render.Object) bool { return r.refOf(old) == r.refOf(object) })
		if at < 0 {
			continue
		}
		if path, differs := firstDifference(before[at].Get("spec", "template"), object.Get("spec", "template")); differs {
			const advice = "%s would restart, since spec.template%s differs from Helm's. Check config.kubeVersion and config.apiVersions, " +
				"and that the chart's files are the release's"
			return cannotAdopt(advice, object.Ref(), path)
		}
	}
	return nil
}
