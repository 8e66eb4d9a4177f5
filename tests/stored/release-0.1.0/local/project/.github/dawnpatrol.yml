test: sh check.sh
