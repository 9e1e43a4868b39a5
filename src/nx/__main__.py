from nx.client import main

main()
