"""A small vault, and queries with the rows that every engine must give for it."""
# ruff: noqa: E501

VAULT = {
    "Stories/Login.md": (
        '---\ntype: story\nbloqueada_por: "[[Certificado]]"\npoints: 3\ndone: false\nid: APP-1\n'
        "project: Atlas\ntags: [web]\ndue date: 2026-03-01\nDueSoon: true\n---\n"
        "See [[Logout#Steps]] and ![[flow.png]]. #web/auth\n"
    ),
    "Stories/Logout.md": (
        '---\ntype: User Story\npoints: 5.5\nsituação: aberta\nproject: "[[Borealis]]"\n'
        "mixed: [1, two]\nlabel: red\n---\nresponsável:: [[Ada]]\n"
    ),
    "Certificado.md": "---\ntype: pendência\nmetadata:\n  source: ops\n---\nIt expired.\n",
    "Borealis.md": "---\ntype: project\n---\n",
    "Ada.md": "---\ntype: person\nname: Ada Lovelace\naliases: [Countess]\n---\n",
    "Fix.md": (
        '---\nentities: ["Countess (Person)", "Zabbix (Tool)"]\n'
        'relations: ["New template -SOLVES-> CPU not monitored"]\n---\n'
    ),
    "On tags.md": "---\ntype: tag\n---\n",
    "登录.md": '---\ntype: 故事\n依赖: "[[Login]]"\n---\n',
    "Bob's `100%` plan.md": "---\ntype: entity\n---\n",
    "flow.png": "",
}
PARAMS = {"path": "Bob's `100%` plan.md", "wanted": {"type": "story"}, "número": 3}

ANSWERED = {
    "MATCH (s:Story)-[:BLOQUEADA_POR]->(p:Pendencia) RETURN s.name, p.name": [["Login", "Certificado"]],
    "MATCH (p:Pendência) RETURN p.`metadata.source`": [["ops"]],
    "MATCH (:UserStory)-[:RESPONSÁVEL]->(p) RETURN p.name": [["Ada Lovelace"]],
    "MATCH (故:故事)-[e:依赖]->(n) RETURN 故.name AS 名, type(e), n.name": [["登录", "依赖", "Login"]],
    "MATCH (n {situação: 'aberta'}) RETURN n.situação, n.mixed": [["aberta", ["1", "two"]]],
    "MATCH (t:Tag) RETURN t.name ORDER BY t.name": [["web"], ["web/auth"]],
    "MATCH (n:TagNote|EntityNote) RETURN count(*)": [[2]],
    "MATCH (n:Note) WHERE n.points > $número RETURN n.name, n.points": [["Logout", 5.5]],
    "MATCH (n {done: false}) RETURN n.`due date`, n.DueSoon, n.id": [["2026-03-01", True, "APP-1"]],
    "MATCH (n:Note) WHERE date(n.`due date`) < date('2027-01-01') RETURN date(n.`due date`)": [["2026-03-01"]],
    "MATCH (n:Note) WHERE n.type IS NULL RETURN n.name, n.id, n.label": [["Fix", None, None]],
    "MATCH (n:Note {label: 'red'}) RETURN n {.label, .title}": [[{"label": "red", "title": "Logout"}]],
    "WITH $wanted AS w MATCH (n:Note) WHERE n.type = w.type RETURN {id: n.name}": [[{"id": "Login"}]],
    "MATCH (n:Note {nobody_has: 1}) RETURN n": [],
    "MATCH (n:Nothing)-[:NEVER]->() RETURN n": [],
    "MATCH (n:Note {path: $path}) RETURN n.name": [["Bob's `100%` plan"]],
    r"MATCH (n:Note {name: 'Bob\'s `100%` plan'}) RETURN count(n)": [[1]],
    "MATCH (n)-[:PROJECT]->(p:Project) RETURN n.name, p.name ORDER BY n.name": [["Login", "Atlas"], ["Logout", "Borealis"]],
    "MATCH ()-[:EMBEDS]->(a:Attachment) RETURN a": [[{"labels": ["Attachment"], "properties": {"path": "flow.png", "name": "flow.png", "folder": ""}}]],
    "MATCH ()-[e:LINKS_TO]->({name: 'Logout'}) RETURN e": [[{"type": "LINKS_TO", "properties": {"note": "Stories/Login.md", "line": 12, "subpath": "Steps"}}]],
    "MATCH (a:Entity)-[e:SOLVES]->(b) RETURN a.name, b.name, e.note": [["New template", "CPU not monitored", "Fix.md"]],
    "MATCH (m)-[:MENTIONS]->(e:Entity:Person)<-[:DESCRIBES]-(n) RETURN m.name, e.name, n.path": [["Fix", "Ada Lovelace", "Ada.md"]],
    "MATCH p = shortestPath((a {name: '登录'})-[:LINKS_TO*..5]->(b:Note:Person)) RETURN [n IN nodes(p) | n.name]": [[["登录", "Login", "Logout", "Ada Lovelace"]]],
    "MATCH (n:Note) WHERE NOT (n)--() RETURN count(n)": [[2]],
    "MATCH (n:Story) OPTIONAL MATCH (n)-[:NEVER]->(m) RETURN m, COUNT {(n)-[:TAGGED]->()}": [[None, 2]],
    "MATCH (n:Story), (m:Pendencia) WHERE EXISTS {MATCH (n)-->(m)} RETURN [(m)<-[:LINKS_TO]-(x) | x.name]": [[["Login"]]],
    "MATCH (n:Story) UNWIND labels(n) AS l RETURN l ORDER BY l": [["Note"], ["Story"]],
    "MATCH (n:TagNote) UNWIND keys(n) AS k RETURN k ORDER BY k": [["folder"], ["name"], ["path"], ["title"], ["type"]],
    "MATCH (n:Story) RETURN n['type'], 'web' IN n.tags, [4][0] - (n.points)": [["story", True, 1]],
    "CALL () {MATCH (t:Tag) RETURN t.name AS n UNION MATCH (t:Tool) RETURN t.name AS n} RETURN count(n)": [[3]],
    "CALL db.labels() YIELD label WHERE label ENDS WITH 'Story' RETURN label": [["Story"], ["UserStory"]],
    "CALL db.relationshipTypes() YIELD relationshipType AS t RETURN min(t)": [["BLOQUEADA_POR"]],
    "/* CREATE */ MATCH (set:Story) // DELETE\nRETURN set.load AS use, 'LOAD CSV' AS s;": [[None, "LOAD CSV"]],
    r"RETURN '\u0027 \d' AS text, 'a1' =~ 'a\\d' AS matches": [["' \\d", True]],
}  # fmt: skip

REFUSED = [
    "CREATE (:X)",
    "match (n) detach delete n",
    "MATCH (n) SeT n.x = 1",
    "MATCH (n) REMOVE n:Note",
    "MATCH (n) /* */MERGE/* */(m:X)",
    "MATCH (n) // comment\rDELETE n",
    "WITH 1 AS x INSERT (:X)",
    "WITH 1 AS x FOREACH (y IN [1] | CREATE (:X))",
    "CALL { CREATE (:X) } RETURN 1",
    "RETURN 1; CREATE (:X)",
    "RETURN 1; RETURN 2",
    r"MATCH (n) \u0044ELETE n",
    "MATCH (n) WHERE 1=1DELETE n",
    "LOAD CSV FROM 'file:///made-up.csv' AS row RETURN row",
    "WITH 1 AS x load/**/csv FROM 'file:///made-up.csv' AS row RETURN row",
    "WITH 1 AS x\u00a0LOAD\u2003CSV FROM 'file:///made-up.csv' AS row RETURN row",
    "WITH 1 AS as LOAD CSV FROM 'file:///made-up.csv' AS row RETURN row",
    "WITH 1 AS LOAD, 2 AS CSV LOAD CSV FROM 'file:///made-up.csv' AS row RETURN row",
    "CALL () {`LOAD` `CSV` FROM 'file:///made-up.csv' AS row RETURN row} RETURN row",
    "MATCH (n) RETURN n FORMAT CSV",
    "MATCH (n) RETURN -[x IN [n] WHERE x:A | apoc.version()][0]",
    "CALL dbms.listConfig()",
    "CALL `dbms`.`components`",
    "WITH 1 AS as CALL dbms.components() YIELD name RETURN name",
    "MATCH (n) OPTIONAL CALL db . labels . more()",
    "CALL pagerank() YIELD node RETURN node",
    "RETURN apoc.cypher.runFirstColumnSingle('x', {})",
    "RETURN `apoc.version`()",
    "RETURN apoc /**/ . version ()",
    "SHOW USERS",
    "TERMINATE TRANSACTIONS 'x'",
    "USE system RETURN 1",
    "RETURN 1 UNION USE system RETURN 1",
    "ALTER CURRENT USER SET PASSWORD FROM 'a' TO 'b'",
    "STOP DATABASE neo4j",
    "DROP INDEX x",
    "CYPHER runtime=slotted RETURN 1",
]
# These pass for reads, with a keyword as a name. In backticks it is no keyword to the engine.
DEFUSED = [
    "MATCH (n) WITH n, 1 AS SET SET n.x = 1",
    "WITH 1 AS CALL CALL pagerank",
    "MATCH (n) WHERE 1 = 1.DELETE n",
]
