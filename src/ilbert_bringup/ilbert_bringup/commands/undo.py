from ilbert_bringup.options import SkillPath


def command(skill_path: SkillPath) -> None:
    """Take back a skill's last change. The history keeps both."""
    from ilbert_core.store import SkillFolder

    folder = SkillFolder(skill_path)
    version = folder.undo()
    print(f"{folder.history()[version].summary}. {skill_path} is now version {version}.")
