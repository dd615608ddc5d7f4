include: "workflow/rules/common.smk"
