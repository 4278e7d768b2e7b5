module homeostat-engines/kro

go 1.26

require (
	cel.dev/cel-go v0.33.4
	github.com/blang/semver/v4 v4.0.0
	github.com/gobuffalo/flect v1.0.3
	go.yaml.in/yaml/v3 v3.0.4
	homeostat v0.0.0
	homeostat-engines/project v0.0.0
)

require (
	cel.dev/expr v0.25.1 // indirect
	github.com/antlr4-go/antlr/v4 v4.13.1 // indirect
	golang.org/x/exp v0.0.0-20240823005443-9b4947da3948 // indirect
	golang.org/x/text v0.22.0 // indirect
	google.golang.org/genproto/googleapis/api v0.0.0-20240826202546-f6391c0de4c7 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20240826202546-f6391c0de4c7 // indirect
	google.golang.org/protobuf v1.36.10 // indirect
)

replace (
	homeostat => ../../sdk/go
	homeostat-engines/project => ../project
)
