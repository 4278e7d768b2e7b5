// A plugin's own metrics.

package homeostat

// A Metric is one that plans give values to. List it in the plugin's Metrics.
type Metric struct {
	Name string     `json:"name"`
	Type MetricType `json:"type"`
	Help string     `json:"help"`
	// Labels lists every value that each label may have.
	Labels map[string][]string `json:"labels,omitempty"`
}

// A MetricType says what the host does with a plan's value.
type MetricType string

const (
	// GaugeMetric is the sum over the last plan of each parent.
	GaugeMetric MetricType = "gauge"
	// CounterMetric grows by the value once the plan's steps have succeeded. Its name ends in _total.
	CounterMetric MetricType = "counter"
)

// A MetricValue is what one plan gives to a [Metric].
type MetricValue struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
	Value  float64           `json:"value"`
}
