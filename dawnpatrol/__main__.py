from dawnpatrol.entry import main

main()
