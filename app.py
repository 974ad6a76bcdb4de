"""Runs jfa-shadows from a clone. Try `python app.py --help`."""

from shadows.cli import main

if __name__ == "__main__":
    main()
