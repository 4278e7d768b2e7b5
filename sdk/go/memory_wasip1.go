// The component model's canonical ABI: how text, lists and variants lie in memory, and who keeps them alive.

package homeostat

import (
	"strings"
	"unsafe"
)

// held keeps the collector from what only the host, or an address in an integer, refers to.
var held []unsafe.Pointer

// The WASI adapter asks for its stack and its state, a page each, before Go has a heap.
var (
	heapIsReady bool
	early       [2 << 16 / 8]uint64
	earlyUsed   uint32
)

func init() {
	heapIsReady = true
}

// The runtime promises to keep these two.
//
//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

//go:wasmimport wasi_snapshot_preview1 adapter_monotonic_clock_set_paused
func pauseClock(paused bool)

// realloc gives the host room for what it passes in. Calling the host from here would trap. So the goroutine
// is pinned, which keeps the collector and the scheduler out, and the allocator is shown a stopped clock.
//
//go:wasmexport cabi_realloc
//go:nosplit
func realloc(old unsafe.Pointer, oldSize, _, size uint32) unsafe.Pointer {
	words := size/8 + min(size%8, 1)
	if !heapIsReady {
		block := early[earlyUsed : earlyUsed+words]
		earlyUsed += words
		return unsafe.Pointer(unsafe.SliceData(block))
	}
	procPin()
	pauseClock(true)
	block := unsafe.Pointer(unsafe.SliceData(make([]uint64, max(words, 1))))
	copy(unsafe.Slice((*byte)(block), size), unsafe.Slice((*byte)(old), oldSize))
	held = append(held, block)
	pauseClock(false)
	procUnpin()
	return block
}

// A span is a string or a list.
type span struct {
	address, length uint32
}

// A variant is also an option, whose tag is 1 if it has a value, and a result, whose tag is 1 for an error.
// Payload is as large, and as strictly aligned, as the largest case.
type variant[Payload any] struct {
	tag     uint8
	payload Payload
}

// as views a payload as one of its cases.
func as[Case, Payload any](payload *Payload) *Case {
	return (*Case)(unsafe.Pointer(payload))
}

func newVariant[Payload, Case any](tag uint8, value Case) (v variant[Payload]) {
	v.tag, *as[Case](&v.payload) = tag, value
	return v
}

func hold(pointer unsafe.Pointer) uint32 {
	held = append(held, pointer)
	return uint32(uintptr(pointer))
}

func lowerList[T any](items []T) span {
	return span{hold(unsafe.Pointer(unsafe.SliceData(items))), uint32(len(items))}
}

// lowerText mends what is not UTF-8, at which the host would trap.
func lowerText(text string) span {
	text = strings.ToValidUTF8(text, "\uFFFD")
	return span{hold(unsafe.Pointer(unsafe.StringData(text))), uint32(len(text))}
}

// lowerOptional takes no text for none.
func lowerOptional(text string) variant[span] {
	return variant[span]{uint8(bit(text != "")), lowerText(text)}
}

// liftList shares the block that realloc made, and so keeps it alive.
func liftList[T any](s span) []T {
	if s.length == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Add(nil, s.address)), s.length)
}

func liftText(s span) string {
	bytes := liftList[byte](s)
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

func liftOptional(option variant[span]) string {
	if option.tag == 0 {
		return ""
	}
	return liftText(option.payload)
}
