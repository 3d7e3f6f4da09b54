from daemon.setup.init.personal_folders import looks_personal


def test_folders_that_look_personal():
    personal = """Diary, 03 - Journal, 📓 Dream journal, Health & Fitness, My finances, 1-1s, 1on1,
        One-to-ones, 1-1 meetings, Therapy sessions, Tagebuch, Saúde, 日记, MedicalRecords"""
    ordinary = """Health checks, finance-api, Journal club, Daily notes, Meetings, 1-1 Introduction,
        2024-1-1, Personal projects, People, 10.1-1"""
    assert [n for n in map(str.strip, personal.split(",")) if not looks_personal(n)] == []
    assert [n for n in map(str.strip, ordinary.split(",")) if looks_personal(n)] == []
