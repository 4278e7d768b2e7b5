// The standard conditions of a status.

package homeostat

import "time"

// A Condition is one entry of status.conditions.
type Condition struct {
	Type    string          `json:"type"`
	Status  ConditionStatus `json:"status" enum:"True,False,Unknown"`
	Reason  string          `json:"reason"` // CamelCase, for machines
	Message string          `json:"message"`

	// The host keeps these two.
	LastTransitionTime time.Time `json:"lastTransitionTime,omitzero"`
	ObservedGeneration int64     `json:"observedGeneration,omitempty"`
}

// ConditionStatus says whether a condition holds.
type ConditionStatus string

// The values of [ConditionStatus].
const (
	True    ConditionStatus = "True"
	False   ConditionStatus = "False"
	Unknown ConditionStatus = "Unknown"
)

// NewCondition returns a condition that is True or False.
func NewCondition(conditionType string, holds bool, reason, message string) Condition {
	condition := Condition{Type: conditionType, Status: False, Reason: reason, Message: message}
	if holds {
		condition.Status = True
	}
	return condition
}

// FindCondition returns the condition of this type, or a zero one.
func FindCondition(conditions []Condition, conditionType string) Condition {
	for _, condition := range conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}
