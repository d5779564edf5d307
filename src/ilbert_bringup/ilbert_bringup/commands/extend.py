from ilbert_bringup.options import ClassifierFile, Recordings, SkillPath
from ilbert_bringup.output import AsJson, print_json


def command(
    skill_path: SkillPath, recordings: Recordings, classifier: ClassifierFile = None, as_json: AsJson = False
) -> None:
    """Graft extra demonstrations into a skill.

    They may stop at the action that failed, and they do not change the goal.
    """
    from ilbert_bringup.explanation import summary
    from ilbert_bringup.teaching import extend_folder
    from ilbert_core.store import SkillFolder
    from ilbert_learning.segmentation import read_classifier

    folder = SkillFolder(skill_path)
    known = folder.read().actions
    skill = extend_folder(folder, recordings, read_classifier(classifier) if classifier else None)
    added = [str(action) for action in skill.actions if action not in known]
    if as_json:
        print_json({"skill": str(skill_path), "version": folder.current, "added": added})
    else:
        news = f"New actions: {', '.join(added)}." if added else "It already had these actions."
        print("\n".join([f"{skill_path} is now version {folder.current}. {news}", *summary(skill)]))
