module homeostat

go 1.26
