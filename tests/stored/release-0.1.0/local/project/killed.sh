if [ -e ../hold ]; then echo > ../running; sleep 20; fi
