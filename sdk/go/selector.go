// Label selectors in API form.

package homeostat

import (
	"maps"
	"slices"
	"strings"
)

// A LabelSelector is a field that picks objects by their labels, as a Deployment's selector does.
// An empty one picks all.
type LabelSelector struct {
	MatchLabels      map[string]string  `json:"matchLabels,omitempty"`
	MatchExpressions []LabelRequirement `json:"matchExpressions,omitempty"`
}

// A LabelRequirement is one condition of a [LabelSelector].
type LabelRequirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator" enum:"In,NotIn,Exists,DoesNotExist"`
	Values   []string `json:"values,omitempty"`
}

// Text returns the selector in kubectl -l syntax, for a [Query].
// Its error is [Invalid]: a comma or a bracket in a value, for one, would change what is picked.
func (s LabelSelector) Text() (string, error) {
	var requirements []LabelRequirement
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		requirements = append(requirements, LabelRequirement{key, "In", []string{s.MatchLabels[key]}})
	}
	var terms []string
	for _, requirement := range append(requirements, s.MatchExpressions...) {
		term, err := requirement.text()
		if err != nil {
			return "", err
		}
		terms = append(terms, term)
	}
	return strings.Join(terms, ","), nil
}

func (r LabelRequirement) text() (string, error) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if r.Key == "" || strings.Trim(r.Key, allowed+"/") != "" {
		return "", Invalid("%q is not the key of a label", r.Key)
	}
	for _, value := range r.Values {
		if strings.Trim(value, allowed) != "" {
			return "", Invalid("%q is not a value that the label %s can have", value, r.Key)
		}
	}
	switch hasValues := len(r.Values) > 0; {
	case hasValues && (r.Operator == "In" || r.Operator == "NotIn"):
		return r.Key + " " + strings.ToLower(r.Operator) + " (" + strings.Join(r.Values, ",") + ")", nil
	case !hasValues && r.Operator == "Exists":
		return r.Key, nil
	case !hasValues && r.Operator == "DoesNotExist":
		return "!" + r.Key, nil
	}
	return "", Invalid("the label %s needs the operator In or NotIn with values, or Exists or DoesNotExist with none", r.Key)
}
