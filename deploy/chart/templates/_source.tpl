{{/*
The ConfigMaps that hold a plugin's files. Takes a list of the root, the plugin's name and its entry in the values.
Client-side apply copies each object into an annotation of at most 256 KiB, so code that is larger goes into chunks.
*/}}
{{- define "homeostat.source" -}}
{{- $root := first . }}
{{- $plugin := index . 1 }}
{{- $entry := last . }}
{{- /* In characters of base64, of which 4 hold 3 bytes. */}}
{{- $capacity := 252000 }}
{{- $code := regexReplaceAll "\\s" ($entry.code | default "") "" }}
{{- $data := dict }}
{{- with $entry.settings }}
{{- $_ := set $data (printf "%s.yaml" $plugin) (toJson .) }}
{{- end }}
{{- with $entry.signature }}
{{- $_ := set $data (printf "%s.wasm.sigstore.json" $plugin) . }}
{{- end }}
{{- $isChunked := and $code (gt (add (len $code) (len (toJson $data))) $capacity) }}
{{- if $isChunked }}
{{- $chunks := dict }}
{{- $entries := list }}
{{- range $start := untilStep 0 (len $code) $capacity }}
{{- $chunk := substr $start (int (add $start $capacity)) $code }}
{{- $digest := b64dec $chunk | sha256sum }}
{{- $name := printf "%s.plugin.%s" $plugin (trunc 32 $digest) }}
{{- $_ := set $chunks $name $chunk }}
{{- $entries = append $entries (dict "configMap" $name "size" (len (b64dec $chunk)) "digest" (print "sha256:" $digest)) }}
{{- end }}
{{- $index := dict "format" "homeostat.dev/chunks/v1" "digest" (print "sha256:" (b64dec $code | sha256sum)) "chunks" $entries }}
{{- $_ := set $data (printf "%s.wasm" $plugin) (toJson $index) }}
{{- range $name, $chunk := $chunks }}
---
apiVersion: v1
kind: ConfigMap
{{ include "homeostat.metadata" (list $root $name (dict "homeostat.dev/chunk-of" $plugin)) }}
immutable: true
binaryData:
  chunk: {{ quote $chunk }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
{{ include "homeostat.metadata" (list $root (printf "%s.plugin" $plugin) (dict "homeostat.dev/plugin-source" "true")) }}
{{- with $data }}
data:
  {{- range $file, $text := . }}
  {{ $file }}: {{ quote $text }}
  {{- end }}
{{- end }}
{{- if and $code (not $isChunked) }}
binaryData:
  {{ $plugin }}.wasm: {{ quote $code }}
{{- end }}
{{- end }}
