// Package homeostat is for writing a Kubernetes operator as a homeostat plugin.
//
// Import it as "homeostat", and the built-in kinds as "homeostat/kinds".
// "homeostat/hosthttp" puts the host behind net/http, and "homeostat/hostnet" gives TCP connections.
//
// A plugin says which children each parent should have. The host watches, diffs, writes and cleans up.
//
// Describe the operator as a [Plugin] with a [Controller], hand it to [Export] in an init function of a
// main package, and build that with `homeostat build`. [NewHarness] runs the same plugin under `go test`,
// with the homeostat command as its host.
//
// Each pass runs in a fresh instance, so package variables are initialised for every pass and none
// outlives it. The packages time, math/rand and crypto/rand draw on the pass, and so repeat in a replay.
//
// A later release may add fields to any struct, so name the fields in a literal.
package homeostat
