"""The entry point on Hugging Face Spaces. It takes the same options as penalty-playground."""

from playground.cli import main

if __name__ == "__main__":
    main()
