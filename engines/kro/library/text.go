// Functions on text: JSON, hashes, seeded values and regular expressions.

package library

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"hash"
	"hash/fnv"
	"regexp"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

func text() []cel.EnvOption {
	digest, texts := signature{cel.StringType, cel.BytesType}, cel.ListType(cel.StringType)
	return []cel.EnvOption{
		function("omit", signature{cel.DynType}, func(...ref.Val) ref.Val { return omitType.wrap(Omitted{}, nil) }),
		function("json.marshal", signature{cel.DynType, cel.StringType}, marshal),
		function("json.unmarshal", signature{cel.StringType, cel.DynType}, unmarshal),
		function("hash.sha256", digest, hashWith(sha256.New)),
		function("hash.md5", digest, hashWith(md5.New)),
		function("hash.fnv64a", digest, hashWith(func() hash.Hash { return fnv.New64a() })),
		function("random.seededString", signature{cel.IntType, cel.StringType, cel.StringType}, seededString),
		function("random.seededInt", signature{cel.IntType, cel.IntType, cel.StringType, cel.IntType}, seededInt),
		method("find", signature{cel.StringType, cel.StringType, cel.StringType}, withPattern(find)),
		method("findAll", signature{cel.StringType, cel.StringType, texts}, withPattern(findAll)),
		method("findAll", signature{cel.StringType, cel.StringType, cel.IntType, texts}, withPattern(findAll)),
	}
}

func marshal(args ...ref.Val) ref.Val {
	value, err := ToJSON(args[0])
	if err != nil {
		return types.WrapErr(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.String(encoded)
}

// unmarshal makes every number a double, as kro's does.
func unmarshal(args ...ref.Val) ref.Val {
	var value any
	if err := json.Unmarshal([]byte(asString(args[0])), &value); err != nil {
		return types.NewErr("json.unmarshal: %v", err)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func hashWith(start func() hash.Hash) implementation {
	return func(args ...ref.Val) ref.Val {
		digest := start()
		digest.Write([]byte(asString(args[0])))
		return types.Bytes(digest.Sum(nil))
	}
}

// seededString must give what kro's gives, since names are made from it. So it repeats after eight characters.
func seededString(args ...ref.Val) ref.Val {
	const alphabet, longest = "0123456789abcdefghijklmnopqrstuvwxyz", 1 << 20
	length, digest := asInt(args[0]), sha256.Sum256([]byte(asString(args[1])))
	if length < 1 || length > longest {
		return types.NewErr("random.seededString needs a length from 1 to %d", longest)
	}
	result := make([]byte, length)
	for at := range result {
		result[at] = alphabet[binary.BigEndian.Uint32(digest[at*4%len(digest):])%uint32(len(alphabet))]
	}
	return types.String(result)
}

func seededInt(args ...ref.Val) ref.Val {
	low, high, digest := asInt(args[0]), asInt(args[1]), sha256.Sum256([]byte(asString(args[2])))
	if low >= high {
		return types.NewErr("random.seededInt needs a minimum below its maximum")
	}
	return types.Int(low + int64(binary.BigEndian.Uint64(digest[:])%uint64(high-low)))
}

func withPattern(run func(*regexp.Regexp, []ref.Val) ref.Val) implementation {
	return func(args ...ref.Val) ref.Val {
		pattern, err := regexp.Compile(asString(args[1]))
		if err != nil {
			return types.WrapErr(err)
		}
		return run(pattern, args)
	}
}

func find(pattern *regexp.Regexp, args []ref.Val) ref.Val {
	return types.String(pattern.FindString(asString(args[0])))
}

func findAll(pattern *regexp.Regexp, args []ref.Val) ref.Val {
	most := -1
	if len(args) > 2 {
		most = int(asInt(args[2]))
	}
	return types.NewStringList(types.DefaultTypeAdapter, pattern.FindAllString(asString(args[0]), most))
}
