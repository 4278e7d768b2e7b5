// Kubernetes' functions on semantic versions.

package library

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/blang/semver/v4"
)

func versions() []cel.EnvOption {
	of := opaqueType[semver.Version]{cel.OpaqueType("Semver"), semver.Version.Compare}
	// A second argument that is true allows a leading v, leading zeros and missing parts.
	parse := func(args []ref.Val) (semver.Version, error) {
		if args[1] == types.True {
			return semver.ParseTolerant(asString(args[0]))
		}
		return semver.Parse(asString(args[0]))
	}
	options := append(of.parsers("semver", "isSemver", semver.Parse),
		function("semver", signature{cel.StringType, cel.BoolType, of.Type}, func(args ...ref.Val) ref.Val {
			return of.wrap(parse(args))
		}),
		function("isSemver", signature{cel.StringType, cel.BoolType, cel.BoolType}, func(args ...ref.Val) ref.Val {
			_, err := parse(args)
			return types.Bool(err == nil)
		}),
		of.getter("major", cel.IntType, func(it semver.Version) any { return int64(it.Major) }),
		of.getter("minor", cel.IntType, func(it semver.Version) any { return int64(it.Minor) }),
		of.getter("patch", cel.IntType, func(it semver.Version) any { return int64(it.Patch) }),
	)
	return append(options, of.comparisons()...)
}
