"""For `python app.py` and `gunicorn app:server`."""

if __name__ == "__main__":
    from components.web.cli import main

    main()
else:
    from components.server import create_app

    app = create_app()
    server = app.server
