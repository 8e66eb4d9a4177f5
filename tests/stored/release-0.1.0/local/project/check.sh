if [ -e ../hold ]; then echo > ../testing; sleep 20; fi
