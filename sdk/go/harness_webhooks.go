//go:build !wasip1

// Sends requests through a plugin's webhooks and conversions, as the API server would.

package homeostat

import (
	"maps"
	"slices"
)

// A WebhookHarness calls the webhooks that match a request: the mutating ones in order, then the validating ones.
//
// An object goes in "default" unless it names a namespace. A failure comes through, as a [Failure], whatever
// the webhook's policy. A namespace has the labels of the Namespace that was inserted, if any.
type WebhookHarness struct {
	// Config is the administrator's config.
	Config any
	// Request is put into each request: userInfo, dryRun, subResource and so on.
	Request Object

	harness *Harness
}

// Admitted tells what became of a request.
type Admitted struct {
	// Verdict has the warnings of all the webhooks.
	Verdict
	// Object has each webhook's edit.
	Object Object
	// Patch has the operations of all their JSON Patches.
	Patch []Object
}

// NewWebhookHarness starts with no objects.
func NewWebhookHarness(t TestingT, plugin AnyPlugin) *WebhookHarness {
	harness := NewHarness(t, plugin, Object{})
	harness.Answer = func(Request) (Reply, error) {
		return Reply{}, &HostError{Reason: "Denied", Message: "a webhook cannot send probes"}
	}
	request := Object{"userInfo": Object{"username": "tester"}, "dryRun": false}
	return &WebhookHarness{Config: Object{}, Request: request, harness: harness}
}

// Insert adds or replaces an object for webhooks to read. The body is as that of a [Child].
func (h *WebhookHarness) Insert(kind Kind, name string, body any) {
	h.harness.Insert(kind, name, body)
}

// Log returns what webhooks have written with [Pass.Logf].
func (h *WebhookHarness) Log() []LogLine {
	return h.harness.Log
}

// Create asks to create an object. Nothing is stored.
func (h *WebhookHarness) Create(kind Kind, body any) (Admitted, error) {
	return h.admit(OperationCreate, nil, h.placed(kind, body))
}

// Update asks to replace old.
func (h *WebhookHarness) Update(kind Kind, old, body any) (Admitted, error) {
	return h.admit(OperationUpdate, h.placed(kind, old), h.placed(kind, body))
}

// Delete asks to delete an object.
func (h *WebhookHarness) Delete(kind Kind, body any) (Admitted, error) {
	return h.admit(OperationDelete, h.placed(kind, body), h.placed(kind, body))
}

// Convert returns an object of this kind in another version of its CRD, such as example.com/v2.
func (h *WebhookHarness) Convert(kind Kind, body any, apiVersion string) (object Object, err error) {
	err = h.run(func(w *world) (err error) {
		object, err = w.plugin.convert(plain(Child{Kind: kind, Body: body}.object()), apiVersion)
		return err
	})
	return object, err
}

func (h *WebhookHarness) placed(kind Kind, body any) Object {
	object := plain(Child{Kind: kind, Body: body}.object())
	h.harness.place(object, kind)
	return plain(object)
}

func (h *WebhookHarness) run(work func(*world) error) error {
	h.harness.Config = h.Config
	failure := attempt(func() (err error) {
		w := &world{harness: h.harness}
		if w.plugin, err = h.harness.source.load(w.config); err != nil {
			return err
		}
		if _, err := w.plugin.Manifest(); err != nil {
			return err
		}
		return work(w)
	})
	if failure != nil {
		return failure
	}
	return nil
}

func (h *WebhookHarness) admit(operation Operation, old, object Object) (Admitted, error) {
	admitted := Admitted{Object: object}
	err := h.run(func(w *world) error {
		w.home = object.Ref().home()
		for _, sort := range []string{"mutating", "validating"} {
			for _, webhook := range w.plugin.Webhooks {
				entry, ref := plain(webhook.entry()), admitted.Object.Ref()
				if entry["type"] != sort || admitted.Denial != "" || !h.matches(entry, operation, old, admitted.Object) {
					continue
				}
				request := Object{"operation": operation, "name": ref.Name, "namespace": ref.Namespace, "oldObject": old}
				if operation != OperationDelete {
					request["object"] = admitted.Object
				}
				maps.Copy(request, h.Request)
				result, err := w.plugin.admit(w, entry.Text("name"), plain(request))
				if err != nil {
					return err
				}
				verdict := Verdict{result.Denial, append(admitted.Warnings, result.Warnings...)}
				admitted = Admitted{verdict, result.object, append(admitted.Patch, result.patch...)}
			}
		}
		return nil
	})
	return admitted, err
}

func (h *WebhookHarness) matches(entry Object, operation Operation, old, object Object) bool {
	has := func(key string, of Object) bool { return selects(entry.Text(key), of.Object("metadata", "labels")) }
	lists := func(key string, item any) bool { items, _ := entry[key].([]any); return slices.Contains(items, item) }
	ref, namespaces := object.Ref(), Kind{"v1", "Namespace", true}
	isThere := ref.Namespace == "" || has("namespaceSelector", h.harness.Object(namespaces, ref.Namespace))
	if ref.Is(namespaces) {
		isThere = has("namespaceSelector", object)
	}
	return isThere && entry["apiVersion"] == ref.APIVersion && entry["kind"] == ref.Kind &&
		(lists("operations", string(operation)) || entry["operations"] == nil && operation != OperationDelete) &&
		(h.Request["subResource"] == nil || lists("subresources", h.Request["subResource"])) &&
		(has("selector", object) || old != nil && has("selector", old))
}
