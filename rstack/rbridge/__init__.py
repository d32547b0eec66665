"""The same call in real R. Nothing else imports rpy2."""
