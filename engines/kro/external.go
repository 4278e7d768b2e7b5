// Reads the objects of an externalRef.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"homeostat"
	"homeostat-engines/kro/graph"
)

// readExternal takes the rendered externalRef. If the object or its kind is missing, absent says so.
func readExternal(pass *homeostat.Pass, r *graph.Resource, reference homeostat.Object) (found []homeostat.Object, absent string, err error) {
	if r.IsCollection {
		var labels string
		if labels, err = selectorText(reference.Get("metadata", "selector")); err != nil {
			return nil, "", fmt.Errorf("%s: the selector of %s: %w", r.Place, r.ID, err)
		}
		query := homeostat.Query{Kind: r.Kind, Namespace: reference.Ref().Namespace, Labels: labels}
		found, err = homeostat.Find[homeostat.Object](pass, query)
	} else {
		var object *homeostat.Object
		if object, err = homeostat.Get[homeostat.Object](pass, placed(pass, reference)); object != nil {
			found = append(found, *object)
		} else {
			absent = reference.Ref().String() + " does not exist"
		}
	}
	if isNotServed(err) {
		return nil, err.Error(), nil
	}
	return found, absent, err
}

// selectorText is strict, since a selector that lacks a part picks more.
func selectorText(written any) (string, error) {
	// It was rendered as JSON.
	encoded, _ := json.Marshal(written)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var selector homeostat.LabelSelector
	if _, isMap := written.(map[string]any); !isMap || decoder.Decode(&selector) != nil {
		return "", errors.New("it must be a map with matchLabels or matchExpressions, whose values are strings")
	}
	return selector.Text()
}

func isNotServed(err error) bool {
	refusal, isRefusal := errors.AsType[*homeostat.HostError](err)
	return isRefusal && refusal.Reason == "NotServed"
}
