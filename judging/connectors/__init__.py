"""What the workbench calls: rankers, sources of documents and a model. None knows the database."""
