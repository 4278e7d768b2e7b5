module conformance

go 1.26

require homeostat v1.0.0

replace homeostat => ../../../../sdk/go
