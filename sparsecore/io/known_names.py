"""The column headers that have a known role, without their case and punctuation. Earlier ones are preferred.

A column's role comes from the file's format, from one of these, or from the user. Otherwise a reader asks.
"""

from sparsecore.inference.z_scores import T_NAMES

# Tables of results, as DESeq2, edgeR, limma, Seurat, scanpy and plain scripts write them.
NAMES = (
    *("gene", "genes", "names", "name", "symbol", "genesymbol", "genename", "hgncsymbol", "externalgenename"),
    *("geneid", "ensembl", "ensemblid", "ensemblgeneid", "entrez", "entrezid", "entrezgeneid", "targetid"),
    *("feature", "featureid", "node", "protein", "probe", "probeid", "id"),
)
Z_SCORES = ("z", "zscore")
STATISTICS = ("stat", *T_NAMES, *Z_SCORES, "statistic", "score", "scores")
FOLD_CHANGES = ("logfc", "log2fc", "log2foldchange", "logfoldchange", "logfoldchanges", "avglog2fc", "avglogfc")
P_VALUES = ("pvalue", "pval", "p", "pvals", "pvalues", "prt")
P_VALUE_STARTS = ("pval", "padj", "adjp", "fdr", "qval")
HITS = ("hit", "significant")
CONTRASTS = ("cluster", "contrast", "comparison", "coef", "coefficient", "group", "celltype")
# What stands above the row labels of R and pandas, once it has been through a reader.
ROW_LABELS = ("unnamed0", "unnamed1", "x", "x1", "row", "rownames", "rowname", "index")

# Signals. An axis is known by the first word of its name, or by its unit.
AXES = (
    *("t", "time", "times", "timestamp", "datetime", "date", "elapsed", "epoch", "x", "index", "sample", "frame"),
    *("wavelength", "wavenumber", "lambda", "frequency", "freq", "energy", "mz", "position", "distance", "depth"),
    *("year", "years", "month", "week", "day", "days", "hour", "hours", "minute", "minutes", "second", "seconds"),
    *("s", "sec", "secs", "ms", "us", "μs", "ns", "min", "milliseconds", "nm", "hz", "khz", "mhz", "ev", "kev", "cm1"),
)
UNITS = (
    *AXES,
    *("v", "volt", "volts", "mv", "uv", "μv", "a", "ma", "amp", "amps", "ampere", "w", "mw", "ohm", "db", "dbm"),
    *("au", "counts", "cps", "c", "degc", "k", "pa", "kpa", "bar", "n", "g", "kg", "m", "mm", "um", "μm", "bpm", ""),
)

# Networks: the two ends of an edge.
_PAIRS = (
    "source/target src/dst src/dest source/destination from/to fromnodeid/tonodeid sourceid/targetid "
    "sourcenode/targetnode fromnode/tonode start/end head/tail parent/child gene1/gene2 genea/geneb nodea/nodeb "
    # STRING
    "node1/node2 preferrednamea/preferrednameb protein1/protein2 itemida/itemidb node1stringid/node2stringid "
    # BioGRID
    "officialsymbolinteractora/officialsymbolinteractorb officialsymbola/officialsymbolb "
    "entrezgeneinteractora/entrezgeneinteractorb systematicnameinteractora/systematicnameinteractorb "
    "interactora/interactorb idsinteractora/idsinteractorb idinteractora/idinteractorb proteina/proteinb"
)
EDGE_ENDS = tuple(tuple(pair.split("/")) for pair in _PAIRS.split())
# Any of these with the two marks after it, as in person 1 and person 2.
NODES = (
    *("node", "vertex", "gene", "protein", "symbol", "genesymbol", "interactor", "partner", "name", "id", "item"),
    *("person", "user", "author", "actor", "member", "character", "var", "variable", "feature", "column", "col"),
)
END_MARKS = (("1", "2"), ("a", "b"), ("i", "j"), ("x", "y"))

# Tables of groups.
GROUPS = (
    "group",
    "groups",
    "groupname",
    "groupid",
    "pathway",
    "set",
    "geneset",
    "term",
    "gsname",
    "module",
    "cluster",
    "block",
)
MEMBERS = ("member", "members", "variable", "feature", "gene", "symbol", "genesymbol", "column", "predictor", "node")

# PLINK's tables.
PLINK_IDS, PLINK_PHENOTYPES = ("iid", "fid", "pat", "mat"), ("phenotype", "pheno", "pheno1")
