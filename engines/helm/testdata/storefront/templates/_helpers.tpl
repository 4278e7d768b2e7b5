{{- define "cache.colour" }}the parent's{{ end }}
