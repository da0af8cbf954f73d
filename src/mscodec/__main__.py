from mscodec.cli import main

main(prog_name="mscodec")
