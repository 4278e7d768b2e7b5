module certificates

go 1.26.0

require (
	golang.org/x/crypto v0.60.0
	homeostat v1.0.0
)

replace homeostat => ../../sdk/go
