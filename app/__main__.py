from gibbs_lab.cli import main

main()
