module homeostat-engines/project

go 1.26
