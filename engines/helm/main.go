// The engine for Helm charts: a plugin that serves the chart in the project that is attached to it.
package main

import (
	"os"
	"sync"

	"homeostat"
	"homeostat-engines/helm/release"
	"homeostat-engines/project"
)

func init() {
	homeostat.Export(release.Plugin(sync.OnceValues(func() (project.Project, error) { return project.Read(os.Stdin) })))
}

func main() {} // never runs
