;; The least component that fits the contract. A test gives the body of `desire`, which then returns no children.
(component
  (import "homeostat:plugin/log@1.0.0" (instance $log
    (type $level' (enum "debug" "info" "warn" "error"))
    (export "level" (type $level (eq $level')))
    (export "write" (func (param "level" $level) (param "message" string)))))
  (import "homeostat:plugin/observe@1.0.0" (instance $observe
    (type $error' (record (field "reason" string) (field "message" string) (field "maybe-applied" bool)))
    (export "host-error" (type $error (eq $error')))
    (export "children" (func (param "api-version" string) (param "kind" string)
      (result (result (list string) (error $error)))))
    (export "random-bytes" (func (param "count" u32) (result (list u8))))))
  (import "wasi:io/poll@0.2.0" (instance $poll
    (export "pollable" (type $pollable (sub resource)))
    (export "[method]pollable.block" (func (param "self" (borrow $pollable))))))
  (alias export $poll "pollable" (type $pollable))
  (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clock
    (export "pollable" (type $timer (eq $pollable)))
    (export "now" (func (result u64)))
    (export "subscribe-duration" (func (param "when" u64) (result (own $timer))))))
  (import "wasi:random/random@0.2.0" (instance $random (export "get-random-u64" (func (result u64)))))
  ;;IMPORTS

  (core module $heap
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 4096))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $log (canon lower (func $log "write") (memory $memory)))
  (core func $children (canon lower (func $observe "children") (memory $memory) (realloc $realloc)))
  (core func $random-bytes (canon lower (func $observe "random-bytes") (memory $memory) (realloc $realloc)))
  (core func $block (canon lower (func $poll "[method]pollable.block")))
  (core func $now (canon lower (func $clock "now")))
  (core func $timer (canon lower (func $clock "subscribe-duration")))
  (core func $random (canon lower (func $random "get-random-u64")))

  (core module $main
    (import "heap" "memory" (memory $memory 1))
    (import "host" "log" (func $log (param i32 i32 i32)))
    (import "host" "children" (func $children (param i32 i32 i32 i32 i32)))
    (import "host" "random-bytes" (func $random-bytes (param i32 i32)))
    (import "host" "block" (func $block (param i32)))
    (import "host" "now" (func $now (result i64)))
    (import "host" "timer" (func $timer (param i64) (result i32)))
    (import "host" "random" (func $random (result i64)))
    ;;ITEMS
    (func $read (call $children (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 512)))
    (func $assert (param i32) (if (i32.eqz (local.get 0)) (then unreachable)))
    ;; Memory starts as zeros, which read as `ok` with an empty value.
    (func (export "describe") (result i32) i32.const 0)
    (func $desire (export "desire") (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
      ;;DESIRE
      i32.const 0)
    (func (export "reconcile") (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32) i32.const 0))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "host" (instance
      (export "log" (func $log)) (export "children" (func $children)) (export "random-bytes" (func $random-bytes))
      (export "block" (func $block)) (export "now" (func $now)) (export "timer" (func $timer))
      (export "random" (func $random))))))

  ;;TYPES
  (func $describe (result (result string (error string))) (canon lift (core func $main "describe") (memory $memory)))
  (func $desire (param "context" $context) (result (result (list $child) (error $failure)))
    (canon lift (core func $main "desire") (memory $memory) (realloc $realloc)))
  (func $reconcile (param "context" $context) (param "diff" (list $change)) (result (result $plan (error $failure)))
    (canon lift (core func $main "reconcile") (memory $memory) (realloc $realloc)))
  (instance $reconciler
    (export "describe" (func $describe)) (export "desire" (func $desire)) (export "reconcile" (func $reconcile)))
  (export "homeostat:plugin/reconciler@1.0.0" (instance $reconciler)))
