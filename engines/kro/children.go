// The parent's children: those that exist, and those that desire names.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"homeostat"
	"homeostat-engines/kro/graph"
)

type children struct {
	pass *homeostat.Pass
	// existing has the kinds that were looked for so far, and byRef the same objects.
	existing map[homeostat.Kind][]homeostat.Object
	byRef    map[homeostat.Ref]homeostat.Object
	// desired are in the order of the diff.
	desired []desiredChild
	named   map[homeostat.Ref]*graph.Resource
}

type desiredChild struct {
	resource *graph.Resource
	body     homeostat.Object
	// isNameOnly is true where no body can be made. The child is only named so that it is not surplus.
	isNameOnly bool
}

func newChildren(pass *homeostat.Pass) children {
	return children{
		pass:     pass,
		existing: map[homeostat.Kind][]homeostat.Object{},
		byRef:    map[homeostat.Ref]homeostat.Object{},
		named:    map[homeostat.Ref]*graph.Resource{},
	}
}

// placed names an object, in the parent's namespace unless it has one.
func placed(pass *homeostat.Pass, object homeostat.Object) homeostat.Ref {
	ref := object.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, pass.Namespace())
	return ref
}

func (c *children) ofKind(kind homeostat.Kind) ([]homeostat.Object, error) {
	if found, isKnown := c.existing[kind]; isKnown {
		return found, nil
	}
	found, err := homeostat.Children[homeostat.Object](c.pass, kind)
	// The host reports a kind that is not served, once desire names a child of it.
	if err != nil && !isNotServed(err) {
		return nil, err
	}
	c.existing[kind] = found
	for _, child := range found {
		c.byRef[child.Ref()] = child
	}
	return found, nil
}

// live returns the child that a body stands for, or nil. Its kind must have been looked for.
func (c *children) live(body homeostat.Object) homeostat.Object {
	ref := placed(c.pass, body)
	if child := c.byRef[ref]; child != nil {
		return child
	}
	// Only an object tells whether its kind has namespaces.
	ref.Namespace = ""
	return c.byRef[ref]
}

// find returns the children that the bodies stand for. If one is missing or terminating, absent says which.
func (c *children) find(r *graph.Resource, bodies []homeostat.Object) (found []homeostat.Object, absent string, err error) {
	if _, err := c.ofKind(r.Kind); err != nil {
		return nil, "", err
	}
	for _, body := range bodies {
		switch child := c.live(body); {
		case child == nil:
			absent = cmp.Or(absent, body.Ref().String()+" does not exist yet")
		case child.Get("metadata", "deletionTimestamp") != nil:
			absent = cmp.Or(absent, body.Ref().String()+" is being deleted")
		default:
			found = append(found, child)
		}
	}
	return found, absent, nil
}

// want names the children of a resource whose inputs are known.
func (c *children) want(r *graph.Resource, bodies []homeostat.Object) error {
	for _, body := range bodies {
		if other := c.named[placed(c.pass, body)]; other != nil {
			return fmt.Errorf("%s: %s gives %s, which %s has given already", r.Place, r.ID, body.Ref(), other.ID)
		}
		c.add(desiredChild{r, body, false})
	}
	return nil
}

// hold names the children that a waiting resource has, and no new one. So neither the host nor a rollout takes them for
// surplus. Their label tells whose they are, also after a restart.
func (c *children) hold(r *graph.Resource, drafts []homeostat.Object) error {
	existing, err := c.ofKind(r.Kind)
	if err != nil {
		return err
	}
	isFree := func(child homeostat.Object) bool {
		return child != nil && c.named[placed(c.pass, child)] == nil && !isRetained(child)
	}
	for _, draft := range drafts {
		if isFree(c.live(draft)) && c.named[placed(c.pass, draft)] == nil {
			c.add(desiredChild{r, draft, false})
		}
	}
	for _, child := range existing {
		if ref := child.Ref(); idOf(child) == r.ID && isFree(child) {
			metadata := homeostat.Object{"name": ref.Name, "namespace": child.Get("metadata", "namespace")}
			c.add(desiredChild{r, homeostat.Object{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": metadata}, true})
		}
	}
	return nil
}

func (c *children) add(child desiredChild) {
	c.named[placed(c.pass, child.body)] = child.resource
	c.desired = append(c.desired, child)
}

func (c *children) list() (list []homeostat.Child) {
	for _, each := range c.desired {
		if each.isNameOnly {
			// Without the label it can never be in sync, so the host does not note this body as applied.
			list = append(list, homeostat.Child{Body: each.body, Options: homeostat.ChildOptions{Update: homeostat.UpdateHold}})
		} else {
			each.body.Set(each.resource.ID, "metadata", "labels", graph.IDLabel)
			list = append(list, homeostat.Child{Body: each.body})
		}
	}
	return list
}

func idOf(child homeostat.Object) string {
	return child.Text("metadata", "labels", graph.IDLabel)
}

// isRetained is true for a child that the host keeps though it is no longer wanted. To name it would take it back.
func isRetained(child homeostat.Object) bool {
	var mark struct{ Retained bool }
	return json.Unmarshal([]byte(child.Text("metadata", "annotations", "homeostat.dev/owner")), &mark) == nil && mark.Retained
}
