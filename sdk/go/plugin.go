// A whole plugin: its CRDs, its controllers, its webhooks and what it asks to touch.

package homeostat

import (
	"encoding/json"
	"strings"
)

// A Plugin is a whole operator.
type Plugin struct {
	// Name is the plugin's identity in a cluster, and its file is NAME.wasm.
	Name string
	// Version is for people.
	Version string
	// The host installs the CRDs.
	CRDs        []CRD
	Controllers []AnyController
	// The host serves and registers the Webhooks.
	Webhooks []AnyWebhook
	// A parent's children, and those of the CRDs that are a controller's Parent, can be read without an entry in Reads.
	Reads   []Reads
	Changes []Changes
	Probes  []Endpoint
	Calls   []Endpoint
	// Plans may run the Actions, and give values to the Metrics.
	Actions []AnyActionFunc
	Metrics []Metric
}

// AnyPlugin is a [Plugin], or what [Configured] returns.
type AnyPlugin interface {
	load(config func() string) (Plugin, error)
}

func (p Plugin) load(func() string) (Plugin, error) {
	return p, nil
}

// Configured is for a plugin that depends on the administrator's config. At the start of every pass, the
// config is decoded over defaults and handed to build. A config that does not fit, or an error from build,
// refuses the plugin with that message.
func Configured[C any](defaults C, build func(config C) (Plugin, error)) AnyPlugin {
	return configured(func(text string) (Plugin, error) {
		// Through JSON, since decoding would write into the maps of a shallow copy.
		var config C
		if err := decode(encode(defaults), &config); err != nil {
			return Plugin{}, err
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decodeWith(decoder, &config); err != nil {
			return Plugin{}, Invalid("config: %s", strings.TrimPrefix(err.Error(), "json: "))
		}
		return build(config)
	})
}

type configured func(config string) (Plugin, error)

func (c configured) load(config func() string) (Plugin, error) {
	return c(config())
}

var exported AnyPlugin

// Export makes this the plugin that the component holds. Call it from an init function: main never runs.
func Export(plugin AnyPlugin) {
	if exported != nil {
		panic("homeostat.Export is called twice, and a component holds one plugin")
	}
	exported = plugin
}

// Manifest returns the manifest, as the host gets it. It fails for a type that no CRD can be derived from.
func (p Plugin) Manifest() (Object, error) {
	var crds []Object
	for _, crd := range p.CRDs {
		definition, err := crd.definition()
		if err != nil {
			return nil, err
		}
		crds = append(crds, definition)
	}
	for _, webhook := range p.Webhooks {
		if err := webhook.check(); err != nil {
			return nil, err
		}
	}
	return plain(Object{
		"name":        p.Name,
		"version":     p.Version,
		"crds":        crds,
		"controllers": each(p.Controllers, AnyController.entry),
		"webhooks":    each(p.Webhooks, AnyWebhook.entry),
		"reads":       each(p.Reads, Reads.entry),
		"changes":     each(p.Changes, Changes.entry),
		"probes":      p.Probes,
		"calls":       p.Calls,
		"actions":     each(p.Actions, AnyActionFunc.name),
		"metrics":     p.Metrics,
	}.sparse()), nil
}

// each is nil for no items.
func each[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
