"""LLM requests, their outcomes, and batch jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "llm_batches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run"], ["runs.id"], name=op.f("fk_llm_batches_run")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_llm_batches")),
        sa.UniqueConstraint("label", name=op.f("uq_llm_batches_label")),
    )
    op.create_table(
        "llm_requests",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=True),
        sa.Column("output_tokens", sa.BigInteger(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("questions", sa.JSON(), nullable=True),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["batch"], ["llm_batches.id"], name=op.f("fk_llm_requests_batch")),
        sa.ForeignKeyConstraint(["run"], ["runs.id"], name=op.f("fk_llm_requests_run")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_llm_requests")),
    )
    with op.batch_alter_table("llm_requests", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_llm_requests_batch"), ["batch"], unique=False)

    op.create_table(
        "llm_outcomes",
        sa.Column("request", sa.Integer(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("next_size", sa.Integer(), nullable=True),
        sa.Column("llm_right", sa.Boolean(), nullable=True),
        sa.Column("segmenter_right", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(
            ["request"], ["llm_requests.id"], name=op.f("fk_llm_outcomes_request")
        ),
        sa.PrimaryKeyConstraint("request", "word", name=op.f("pk_llm_outcomes")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("llm_outcomes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_llm_outcomes_word"), ["word"], unique=False)
