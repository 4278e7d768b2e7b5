// The contract's imports: the real host.

package homeostat

import (
	"sync"
	"time"
	"unsafe"
)

// Up to 16 words of arguments go one by one, and more by address. An answer of more than a word goes to out.

//go:wasmimport homeostat:plugin/observe@1.0.0 config
func importConfig(out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 get
func importGet(apiVersion, apiVersionLen, kind, kindLen, hasNamespace, namespace, namespaceLen, name, nameLen uint32,
	out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 find
func importFind(apiVersion, apiVersionLen, kind, kindLen, hasNamespace, namespace, namespaceLen,
	hasLabels, labels, labelsLen, hasOptions, options, optionsLen uint32, out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 children
func importChildren(apiVersion, apiVersionLen, kind, kindLen uint32, out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 probe
func importProbe(request, out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 last-outcomes
func importLastOutcomes(out unsafe.Pointer)

//go:wasmimport homeostat:plugin/observe@1.0.0 now-ms
func importNowMs() uint64

//go:wasmimport homeostat:plugin/observe@1.0.0 random-bytes
func importRandomBytes(count uint32, out unsafe.Pointer)

//go:wasmimport homeostat:plugin/log@1.0.0 write
func importLog(level, message, messageLen uint32)

// crossing is locked while addresses are on their way, since a plugin may read from several goroutines.
var crossing sync.Mutex

// cross begins an exchange with the host. Its result ends it, and lets go of what was held for it.
func cross() func() {
	crossing.Lock()
	return func() {
		clear(held)
		held = held[:0]
		crossing.Unlock()
	}
}

// Where answers go. They are not on a stack, which realloc may move while the host knows their addresses.
var (
	spanAnswer   span
	resultAnswer variant[wireReply]
)

func answerError() error {
	if resultAnswer.tag == 0 {
		return nil
	}
	return liftError(as[wireError](&resultAnswer.payload))
}

func answerTexts() ([]string, error) {
	if err := answerError(); err != nil {
		return nil, err
	}
	return each(liftList[span](*as[span](&resultAnswer.payload)), liftText), nil
}

type realHost struct{}

func (realHost) config() string {
	defer cross()()
	importConfig(unsafe.Pointer(&spanAnswer))
	return liftText(spanAnswer)
}

func (realHost) get(target Ref) (string, error) {
	defer cross()()
	r := lowerRef(target)
	importGet(r.apiVersion.address, r.apiVersion.length, r.kind.address, r.kind.length,
		uint32(r.namespace.tag), r.namespace.payload.address, r.namespace.payload.length,
		r.name.address, r.name.length, unsafe.Pointer(&resultAnswer))
	if err := answerError(); err != nil {
		return "", err
	}
	return liftOptional(*as[optional](&resultAnswer.payload)), nil
}

func (realHost) find(query Query) ([]string, error) {
	defer cross()()
	apiVersion, kind := lowerText(query.Kind.APIVersion), lowerText(query.Kind.Kind)
	namespace, labels := lowerOptional(query.Namespace), lowerOptional(query.Labels)
	importFind(apiVersion.address, apiVersion.length, kind.address, kind.length,
		uint32(namespace.tag), namespace.payload.address, namespace.payload.length,
		uint32(labels.tag), labels.payload.address, labels.payload.length, 0, 0, 0, unsafe.Pointer(&resultAnswer))
	return answerTexts()
}

func (realHost) children(of Kind) ([]string, error) {
	defer cross()()
	apiVersion, kind := lowerText(of.APIVersion), lowerText(of.Kind)
	importChildren(apiVersion.address, apiVersion.length, kind.address, kind.length, unsafe.Pointer(&resultAnswer))
	return answerTexts()
}

func (realHost) probe(request Request) (Reply, error) {
	defer cross()()
	wire := lowerRequest(request)
	importProbe(unsafe.Pointer(&wire), unsafe.Pointer(&resultAnswer))
	if err := answerError(); err != nil {
		return Reply{}, err
	}
	return liftReply(&resultAnswer.payload), nil
}

func (realHost) lastOutcomes() []Outcome {
	defer cross()()
	importLastOutcomes(unsafe.Pointer(&spanAnswer))
	return each(liftList[wireOutcome](spanAnswer), liftOutcome)
}

func (realHost) now() time.Time {
	return time.UnixMilli(int64(importNowMs())).UTC()
}

func (realHost) randomBytes(count uint32) []byte {
	defer cross()()
	importRandomBytes(count, unsafe.Pointer(&spanAnswer))
	return liftList[byte](spanAnswer)
}

func (realHost) log(level Level, message string) {
	defer cross()()
	text := lowerText(message)
	importLog(uint32(min(level, LevelError)), text.address, text.length)
}
